package io.gpuspan.exporter.otlp;

import static io.gpuspan.exporter.otlp.Field.ProtoType.*;

import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gathers spans into a request that fits the 4 MiB of a gRPC receiver, however long their texts. It
 * is written as the SDK would, but that a receiver also gets the {@link JaegerHints}.
 */
public final class SpanRequest implements Encoding.Request {
  // trace.proto. A link numbers its ids and its state as a span does.
  private static final Field RESOURCE_SPANS = new Field(1, "resourceSpans", REPEATED_MESSAGE);
  private static final Field SCOPE_SPANS = new Field(2, "scopeSpans", REPEATED_MESSAGE);
  private static final Field SPANS = new Field(2, "spans", REPEATED_MESSAGE);
  private static final Field TRACE_ID = new Field(1, "traceId", BYTES);
  private static final Field SPAN_ID = new Field(2, "spanId", BYTES);
  private static final Field TRACE_STATE = new Field(3, "traceState", BYTES);
  private static final Field PARENT = new Field(4, "parentSpanId", BYTES);
  private static final Field NAME = new Field(5, "name", BYTES);
  private static final Field KIND = new Field(6, "kind", INT32);
  private static final Field START = new Field(7, "startTimeUnixNano", FIXED64);
  private static final Field END = new Field(8, "endTimeUnixNano", FIXED64);
  private static final Field ATTRIBUTES = new Field(9, "attributes", REPEATED_MESSAGE);
  private static final Field LINKS = new Field(13, "links", REPEATED_MESSAGE);
  private static final Field STATUS = new Field(15, "status", MESSAGE);
  private static final Field FLAGS = new Field(16, "flags", FIXED32);
  private static final Field LINK_FLAGS = new Field(6, "flags", FIXED32);
  private static final Field STATUS_MESSAGE = new Field(2, "message", BYTES);
  private static final Field STATUS_CODE = new Field(3, "code", INT32);
  private static final int KIND_INTERNAL = 1;
  private static final int STATUS_ERROR = 2;
  private static final int SAMPLED_AND_NOT_REMOTE = 0x101;

  private static final int MAX_BYTES = 2 << 20;

  // Beside their texts, in JSON. Protobuf takes less.
  private static final int SPAN_BYTES = 250;
  private static final int ATTRIBUTE_BYTES = 60;
  private static final int LINK_BYTES = 90;

  /** By the resources of their processes. */
  final Map<Attributes, List<Event>> processes = new LinkedHashMap<>();

  private @Nullable Attributes lastResource;
  private List<Event> last = List.of();
  private int spans;
  private long bytes;

  /** Adds a span of the process that the resource describes. */
  public void add(Attributes resource, Event span) {
    if (!resource.equals(lastResource)) {
      last = processes.computeIfAbsent(resource, this::begin);
      lastResource = resource;
    }
    last.add(span);
    spans++;
    String failure = span.failure();
    bytes += SPAN_BYTES + span.name().length() + (failure == null ? 0 : failure.length());
    bytes += approximateBytes(span.attributes()) + span.traceState().length();
    for (int i = 0; i < span.links().size(); i++) {
      bytes += LINK_BYTES + span.links().get(i).traceState().length();
    }
  }

  /** Whether it should be sent now. */
  public boolean isFull() {
    return bytes >= MAX_BYTES;
  }

  public int spans() {
    return spans;
  }

  private List<Event> begin(Attributes resource) {
    bytes += SPAN_BYTES + approximateBytes(resource);
    return new ArrayList<>();
  }

  private static int approximateBytes(Attributes attributes) {
    return ATTRIBUTE_BYTES * attributes.size() + AttributeTemplate.textLength(attributes);
  }

  @Override
  public void writeTo(Encoding out) {
    out.beginList(RESOURCE_SPANS);
    processes.forEach(
        (resource, events) -> {
          Attributes sent = out instanceof Protobuf ? JaegerHints.resource(resource) : resource;
          out.process(RESOURCE_SPANS, sent, SCOPE_SPANS, () -> write(events, out));
        });
    out.endList();
  }

  private static void write(List<Event> spans, Encoding out) {
    out.beginList(SPANS);
    for (Event span : spans) {
      write(span, out);
    }
    out.endList();
  }

  private static void write(Event span, Encoding out) {
    out.begin(SPANS, 2);
    out.traceId(TRACE_ID, span.traceId());
    out.spanId(SPAN_ID, span.id());
    out.unlessEmpty(TRACE_STATE, span.traceState());
    if (span.parent() != 0) {
      out.spanId(PARENT, span.parent());
    }
    out.text(NAME, span.name());
    out.number(KIND, KIND_INTERNAL);
    out.number(START, span.startNs());
    out.number(END, out instanceof Protobuf ? JaegerHints.end(span) : span.endNs());
    out.attributes(ATTRIBUTES, span.attributes());
    if (!span.links().isEmpty()) {
      out.beginList(LINKS);
      span.links().forEach(link -> write(link, out));
      out.endList();
    }
    out.begin(STATUS);
    String failure = span.failure();
    if (failure != null) {
      out.unlessEmpty(STATUS_MESSAGE, failure);
      out.number(STATUS_CODE, STATUS_ERROR);
    }
    out.end();
    out.number(FLAGS, SAMPLED_AND_NOT_REMOTE);
    out.end();
  }

  private static void write(Event.Link link, Encoding out) {
    out.begin(LINKS);
    out.traceId(TRACE_ID, link.traceId());
    out.spanId(SPAN_ID, link.spanId());
    out.unlessEmpty(TRACE_STATE, link.traceState());
    out.number(LINK_FLAGS, SAMPLED_AND_NOT_REMOTE);
    out.end();
  }
}
