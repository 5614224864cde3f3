package io.gpuspan.demo.tree;

import static java.util.stream.Collectors.joining;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** A span from a line of OTLP JSON, with its attributes as text. Times are in nanoseconds. */
record Span(
    String id, String parent, String name, long start, long end, Map<String, String> attributes) {

  static Stream<Span> parse(String line) {
    JsonObject request = JsonParser.parseString(line).getAsJsonObject();
    if (!request.has("resourceSpans")) {
      return Stream.of(); // a line of the profile
    }
    return each(request, "resourceSpans")
        .flatMap(resource -> each(resource, "scopeSpans"))
        .flatMap(scope -> each(scope, "spans"))
        .map(Span::of);
  }

  private static Span of(JsonObject span) {
    Map<String, String> attributes = new HashMap<>();
    each(span, "attributes")
        .forEach(
            pair ->
                attributes.put(pair.get("key").getAsString(), text(pair.getAsJsonObject("value"))));
    return new Span(
        span.get("spanId").getAsString(),
        span.has("parentSpanId") ? span.get("parentSpanId").getAsString() : "",
        span.get("name").getAsString(),
        span.get("startTimeUnixNano").getAsLong(),
        span.get("endTimeUnixNano").getAsLong(),
        attributes);
  }

  /** A value is an object with one member, which is named after its type. */
  private static String text(JsonObject value) {
    return value.has("arrayValue")
        ? each(value.getAsJsonObject("arrayValue"), "values").map(Span::text).collect(joining("×"))
        : value.entrySet().iterator().next().getValue().getAsString();
  }

  private static Stream<JsonObject> each(JsonObject parent, String array) {
    return parent.getAsJsonArray(array).asList().stream().map(JsonElement::getAsJsonObject);
  }
}
