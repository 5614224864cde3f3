package io.gpuspan.e2e.report;

import com.google.gson.Gson;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A span for a test of the page. Its text is a line of OTLP JSON; times are in microseconds. */
final class TimelineSpan {
  private static final Gson GSON = new Gson();
  private static final long ORIGIN_NS = 1_700_000_000_000_000_000L;

  private final long id;
  private final String name;
  private final long fromUs;
  private final long toUs;
  private final List<Object> attributes = new ArrayList<>();
  private long trace = 1;
  private long parent;
  private long pid = 1;
  private boolean failed;

  private TimelineSpan(long id, String name, long fromUs, long toUs) {
    this.id = id;
    this.name = name;
    this.fromUs = fromUs;
    this.toUs = toUs;
  }

  /** One of the application's own. */
  static TimelineSpan own(long id, String name, long fromUs, long toUs) {
    return new TimelineSpan(id, name, fromUs, toUs);
  }

  static TimelineSpan span(long id, String layer, String name, long fromUs, long toUs) {
    return own(id, name, fromUs, toUs).with("gpu.layer", layer);
  }

  static TimelineSpan call(long id, String operation, String name, long fromUs, long toUs) {
    return span(id, "api", name, fromUs, toUs).with("gpu.operation", operation);
  }

  static TimelineSpan kernel(long id, String name, long fromUs, long toUs) {
    return span(id, "device", name, fromUs, toUs)
        .with("gpu.operation", "launch")
        .with("gpu.kernel.name", name);
  }

  /** A line with one reading of {@code gpu.memory.usage}. */
  static String memoryReading(long atUs, long bytes) {
    return reading("gpu.memory.usage", attribute("gpu.device.name", "H100"), atUs, bytes);
  }

  /** A line that says how many spans the agent has lost. */
  static String dropped(long spans) {
    return reading("gpuspan.dropped", attribute("reason", "export_failed"), 0, spans);
  }

  private static String reading(String metric, Object label, long atUs, long value) {
    Object point =
        Map.of(
            "timeUnixNano", time(atUs),
            "asInt", String.valueOf(value),
            "attributes", List.of(label));
    Object gauge = Map.of("name", metric, "gauge", Map.of("dataPoints", List.of(point)));
    return line("Metrics", 1, Map.of("metrics", List.of(gauge)));
  }

  TimelineSpan with(String key, Object value) {
    attributes.add(attribute(key, value));
    return this;
  }

  TimelineSpan under(long span) {
    parent = span;
    return this;
  }

  TimelineSpan inTrace(long number) {
    trace = number;
    return this;
  }

  TimelineSpan inProcess(long number) {
    pid = number;
    return this;
  }

  TimelineSpan failing(String error) {
    failed = true;
    return with("error.type", error);
  }

  @Override
  public String toString() {
    Object span =
        Map.of(
            "traceId", "%032x".formatted(trace),
            "spanId", "%016x".formatted(id),
            "parentSpanId", parent == 0 ? "" : "%016x".formatted(parent),
            "name", name,
            "startTimeUnixNano", time(fromUs),
            "endTimeUnixNano", time(toUs),
            "status", Map.of("code", failed ? 2 : 0),
            "attributes", attributes);
    return line("Spans", pid, Map.of("spans", List.of(span)));
  }

  private static String line(String signal, long pid, Object scope) {
    Object resource =
        Map.of(
            "attributes",
            List.of(attribute("service.name", "shop"), attribute("process.pid", pid)));
    return "{\"resource%s\":[{\"resource\":%s,\"scope%s\":[%s]}]}"
        .formatted(signal, GSON.toJson(resource), signal, GSON.toJson(scope));
  }

  private static String time(long us) {
    return String.valueOf(ORIGIN_NS + us * 1000);
  }

  private static Object attribute(String key, Object value) {
    String type =
        value instanceof Number
            ? "intValue"
            : value instanceof Boolean ? "boolValue" : "stringValue";
    return Map.of(
        "key", key, "value", Map.of(type, value instanceof Number ? value.toString() : value));
  }
}
