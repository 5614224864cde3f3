package io.gpuspan.tools.read.otlp;

import static io.gpuspan.tools.read.otlp.OtlpValues.elements;
import static io.gpuspan.tools.read.otlp.OtlpValues.id;
import static io.gpuspan.tools.read.otlp.OtlpValues.integer;
import static io.gpuspan.tools.read.otlp.OtlpValues.members;
import static io.gpuspan.tools.read.otlp.OtlpValues.traceId;

import com.fasterxml.jackson.core.JsonParser;
import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import io.gpuspan.model.Keys;
import io.gpuspan.model.TraceIds;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One trace of Jaeger's "Download JSON". Its spans wait, since their processes may come last. */
final class JaegerTrace {
  private record Reference(boolean isChild, String traceId, long id) {}

  private final Map<String, List<Span>> spans = new LinkedHashMap<>();
  private final Map<String, Attributes> processes = new HashMap<>();

  Map<String, List<Span>> spansByProcess() {
    return spans;
  }

  Attributes resource(String process) {
    return processes.getOrDefault(process, Attributes.empty());
  }

  void readProcesses(JsonParser json) throws IOException {
    members(
        json,
        process -> {
          Attributes.Builder resource = Attributes.builder();
          members(
              json,
              name -> {
                if (name.equals("serviceName")) {
                  resource.put(Keys.SERVICE_NAME, json.getText());
                } else if (name.equals("tags")) {
                  JaegerTags.read(json, (key, value) -> put(resource, key, value));
                }
              });
          processes.put(process, resource.build());
        });
  }

  void readSpans(JsonParser json) throws IOException {
    elements(json, unused -> span(json));
  }

  private void span(JsonParser json) throws IOException {
    Span span = new Span();
    String[] process = {""};
    Attributes.Builder attributes = Attributes.builder();
    List<Reference> references = new ArrayList<>();
    members(
        json,
        name -> {
          switch (name) {
            case "traceID" -> span.traceId = traceId(json);
            case "spanID" -> span.id = id(json);
            case "operationName" -> span.name = json.getText();
            case "processID" -> process[0] = json.getText();
            case "startTime" -> span.start = Math.multiplyExact(integer(json), 1000);
            case "duration" -> span.end = Math.multiplyExact(integer(json), 1000);
            case "references" -> elements(json, unused -> references.add(reference(json)));
            case "tags" -> JaegerTags.read(json, (key, value) -> tag(span, attributes, key, value));
            default -> {}
          }
        });
    span.end += span.start;
    span.attributes = attributes.build();
    for (Reference other : references) {
      if (span.parent == 0 && other.isChild() && other.traceId().equals(span.traceId)) {
        span.parent = other.id();
      } else if (TraceIds.isValid(other.traceId()) && other.id() != 0) {
        span.links.add(new Event.Link(other.traceId(), other.id(), ""));
      }
    }
    spans.computeIfAbsent(process[0], unused -> new ArrayList<>()).add(span);
  }

  private static Reference reference(JsonParser json) throws IOException {
    Span target = new Span();
    boolean[] isChild = {false};
    members(
        json,
        name -> {
          switch (name) {
            case "refType" -> isChild[0] = json.getText().equals("CHILD_OF");
            case "traceID" -> target.traceId = traceId(json);
            case "spanID" -> target.id = id(json);
            default -> {}
          }
        });
    return new Reference(isChild[0], target.traceId, target.id);
  }

  /** Jaeger keeps as tags what OTLP has fields for. */
  private static void tag(Span span, Attributes.Builder attributes, String key, Object value) {
    switch (key) {
      case "span.kind" -> span.isEntry = value.equals("server") || value.equals("consumer");
      case "error" -> span.failed |= !value.toString().equals("false");
      case "otel.status_code" -> span.failed |= value.equals("ERROR");
      case "otel.status_description", "error.message" -> span.message = value.toString();
      case "w3c.tracestate" -> span.traceState = value.toString();
      case "internal.span.format",
          "otel.scope.name",
          "otel.scope.version",
          "otel.library.name",
          "otel.library.version" -> {}
      default -> put(attributes, key, value);
    }
  }

  private static void put(Attributes.Builder attributes, String key, Object value) {
    attributes.put(AttributeKey.fitting(key, value), value);
  }
}
