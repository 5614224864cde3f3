package io.gpuspan.tools.html;

import com.fasterxml.jackson.core.JsonGenerator;
import io.gpuspan.tools.report.figures.Column;
import io.gpuspan.tools.report.requests.Part;
import io.gpuspan.tools.report.requests.Request;
import io.gpuspan.tools.report.requests.RequestCodec;
import io.gpuspan.tools.report.requests.Rest;
import io.gpuspan.tools.sort.ExternalSorter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Writes where each request's time went, for split.js. Which requests are on the page is known only
 * after the report, so until then they wait in a file.
 *
 * <pre>
 * {"parts": [{"key": …, "heading": …}…], "rest": [the same…],
 *  "rows": [[trace, span, [ns of each part…], [ns of each part of the rest…]]…]}
 * </pre>
 */
final class SplitEncoder {
  private final ExternalSorter<Request> waiting =
      new ExternalSorter<>(new RequestCodec(Request::startNs));

  void add(Request request) {
    try {
      waiting.add(request);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void write(JsonGenerator json, Predicate<Request> isOnThePage) throws IOException {
    json.writeStartObject();
    writeColumns("parts", Stream.of(Part.values()).map(part -> part.column).toList(), json);
    writeColumns("rest", Stream.of(Rest.values()).map(part -> part.column).toList(), json);
    json.writeArrayFieldStart("rows");
    try (waiting) {
      waiting.drainTo(
          request -> {
            if (isOnThePage.test(request)) {
              json.writeStartArray();
              json.writeString(request.traceId());
              json.writeString(HexFormat.of().toHexDigits(request.spanId()));
              writeTimes(Part.values(), request.parts(), json);
              writeTimes(Rest.values(), request.rest(), json);
              json.writeEndArray();
            }
          });
    }
    json.writeEndArray();
    json.writeEndObject();
  }

  private static void writeColumns(String name, List<Column> columns, JsonGenerator json)
      throws IOException {
    json.writeArrayFieldStart(name);
    for (Column column : columns) {
      json.writeStartObject();
      json.writeStringField("key", column.key);
      json.writeStringField("heading", column.heading);
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  private static <P> void writeTimes(P[] parts, Map<P, Long> times, JsonGenerator json)
      throws IOException {
    long[] all = Stream.of(parts).mapToLong(part -> times.getOrDefault(part, 0L)).toArray();
    json.writeArray(all, 0, all.length);
  }
}
