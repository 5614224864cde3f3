package io.gpuspan.tools.html;

import com.fasterxml.jackson.core.JsonGenerator;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import io.gpuspan.model.Layer;
import io.gpuspan.tools.report.Reporter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes the rows that model.js reads. Spans differ mostly in their numbers, so the rest is written
 * once, as a kind. There are three forms of row:
 *
 * <pre>
 * {"process": 0, "processName": …, "name": …, "layer": …, "failure": …,   defines the next kind
 *  "texts": {key: value…}, "numbers": [key…]}
 * "4bf92f35…"                                                             the trace of what follows
 * [kind, start, duration, id, parent, number…]                            a span
 * </pre>
 *
 * Times are nanoseconds from the first span's start, which a double holds exactly.
 */
final class SpanEncoder {
  private static final int MAX_REMEMBERED_KINDS = 5_000;
  private static final long MAX_EXACT_DOUBLE = 1L << 53;

  private final JsonGenerator json;
  private final Map<Attributes, Integer> processes = new HashMap<>();
  private final Map<Kind, Integer> kinds = new HashMap<>();
  private Attributes resource = Attributes.empty();
  private int process = -1;
  private int kindCount;
  private String traceId = "";
  private @Nullable Long originNs;

  private record Kind(
      int process,
      String name,
      Layer layer,
      @Nullable String failure,
      Map<String, String> texts,
      List<String> numbers) {}

  SpanEncoder(JsonGenerator json) {
    this.json = json;
  }

  void resource(Attributes resource) {
    this.resource = resource;
    process = processes.computeIfAbsent(resource, unseen -> processes.size());
  }

  void write(Event event) throws IOException {
    Kind kind =
        new Kind(
            process,
            event.name(),
            event.layer(),
            event.failure(),
            new LinkedHashMap<>(),
            new ArrayList<>());
    List<Long> numbers = new ArrayList<>();
    event
        .attributes()
        .forEach(
            (key, value) -> {
              if (value instanceof Long n && n < MAX_EXACT_DOUBLE && n > -MAX_EXACT_DOUBLE) {
                kind.numbers().add(key.name());
                numbers.add(n);
              } else {
                kind.texts().put(key.name(), value.toString());
              }
            });
    int kindIndex = define(kind);
    if (!event.traceId().equals(traceId)) {
      traceId = event.traceId();
      json.writeString(traceId);
    }
    if (originNs == null) {
      originNs = event.startNs();
    }
    json.writeStartArray();
    json.writeNumber(kindIndex);
    json.writeNumber(event.startNs() - originNs);
    json.writeNumber(Math.max(0, event.durationNs()));
    json.writeString(HexFormat.of().toHexDigits(event.id()));
    json.writeString(event.parent() == 0 ? "" : HexFormat.of().toHexDigits(event.parent()));
    for (long number : numbers) {
      json.writeNumber(number);
    }
    json.writeEndArray();
  }

  private int define(Kind kind) throws IOException {
    Integer index = kinds.get(kind);
    if (index != null) {
      return index;
    }
    if (kinds.size() == MAX_REMEMBERED_KINDS) {
      kinds.clear();
    }
    kinds.put(kind, kindCount);
    json.writeStartObject();
    json.writeNumberField("process", kind.process());
    json.writeStringField("processName", Reporter.processName(resource));
    json.writeStringField("name", kind.name());
    json.writeStringField("layer", kind.layer().label());
    json.writeStringField("failure", kind.failure());
    json.writeObjectFieldStart("texts");
    for (Map.Entry<String, String> text : kind.texts().entrySet()) {
      json.writeStringField(text.getKey(), text.getValue());
    }
    json.writeEndObject();
    json.writeFieldName("numbers");
    json.writeArray(kind.numbers().toArray(String[]::new), 0, kind.numbers().size());
    json.writeEndObject();
    return kindCount++;
  }
}
