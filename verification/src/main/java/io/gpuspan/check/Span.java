package io.gpuspan.check;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** An exported span. It is read here, not by the agent, so that the agent is not its own judge. */
record Span(
    String id, String parentId, String name, long start, long end, Map<String, String> attributes) {

  /** Reads OTLP JSON lines, in order of start. A missing file has no spans. */
  static List<Span> read(Path file) throws IOException {
    if (!Files.exists(file)) {
      return List.of();
    }
    try (Stream<String> lines = Files.lines(file)) {
      return lines
          .flatMap(line -> objects(JsonParser.parseString(line).getAsJsonObject(), "resourceSpans"))
          .flatMap(resource -> objects(resource, "scopeSpans"))
          .flatMap(scope -> objects(scope, "spans"))
          .map(Span::of)
          .sorted(Comparator.comparingLong(Span::start))
          .toList();
    }
  }

  /** Returns the attribute's value, or nothing. */
  String get(String key) {
    return attributes.getOrDefault(key, "");
  }

  long nanos() {
    return end - start;
  }

  boolean is(String layer, String operation) {
    return get("gpu.layer").equals(layer) && get("gpu.operation").equals(operation);
  }

  private static Span of(JsonObject json) {
    Map<String, String> attributes = new HashMap<>();
    for (JsonObject pair : objects(json, "attributes").toList()) {
      pair.getAsJsonObject("value").asMap().values().stream()
          .filter(JsonElement::isJsonPrimitive)
          .forEach(value -> attributes.put(pair.get("key").getAsString(), value.getAsString()));
    }
    return new Span(
        json.get("spanId").getAsString(),
        json.has("parentSpanId") ? json.get("parentSpanId").getAsString() : "",
        json.get("name").getAsString(),
        json.get("startTimeUnixNano").getAsLong(),
        json.get("endTimeUnixNano").getAsLong(),
        attributes);
  }

  private static Stream<JsonObject> objects(JsonObject json, String key) {
    JsonArray array = json.has(key) ? json.getAsJsonArray(key) : new JsonArray();
    return array.asList().stream().map(JsonElement::getAsJsonObject);
  }
}
