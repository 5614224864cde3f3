package io.gpuspan.tools.read.otlp;

import static io.gpuspan.tools.read.otlp.OtlpValues.attributes;
import static io.gpuspan.tools.read.otlp.OtlpValues.elements;
import static io.gpuspan.tools.read.otlp.OtlpValues.integer;
import static io.gpuspan.tools.read.otlp.OtlpValues.members;

import com.fasterxml.jackson.core.JsonParser;
import io.gpuspan.model.Attributes;
import io.gpuspan.tools.read.run.MetricPoint;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** One metric of an export. Its name, its temporality and its points may come in any order. */
final class OtlpMetrics {
  private static final class Point {
    Attributes labels = Attributes.empty();
    long startNs;
    long timeNs;
    double value;
    long count;
    double max = Double.NaN;
  }

  private final List<Point> points = new ArrayList<>();
  private String name = "";
  private boolean isDelta;

  OtlpMetrics(JsonParser json) throws IOException {
    members(
        json,
        member -> {
          switch (member) {
            case "name" -> name = json.getText();
            case "gauge", "sum", "histogram", "exponentialHistogram" ->
                members(json, part -> data(json, part));
            default -> {}
          }
        });
  }

  /** The application's own metrics may be in the same file. */
  boolean isOurs() {
    return name.startsWith("gpu.") || name.equals("gpuspan.dropped");
  }

  List<MetricPoint> points(Attributes resource) {
    return points.stream()
        .filter(p -> Double.isFinite(p.value) && p.count >= 0)
        .map(
            p ->
                new MetricPoint(
                    resource, name, p.labels, p.startNs, p.timeNs, isDelta, p.value, p.count,
                    p.max))
        .toList();
  }

  private void data(JsonParser json, String part) throws IOException {
    if (part.equals("aggregationTemporality")) {
      isDelta = json.getText().equals("1") || json.getText().endsWith("_DELTA");
    } else if (part.equals("dataPoints")) {
      elements(
          json,
          unused -> {
            Point point = new Point();
            members(json, field -> field(json, field, point));
            if (point.timeNs != 0 || point.value != 0 || point.count != 0) {
              points.add(point);
            }
          });
    }
  }

  private static void field(JsonParser json, String field, Point point) throws IOException {
    switch (field) {
      case "attributes" -> point.labels = attributes(json);
      case "startTimeUnixNano" -> point.startNs = integer(json);
      case "timeUnixNano" -> point.timeNs = integer(json);
      case "sum", "asDouble", "asInt" -> point.value = Double.parseDouble(json.getText());
      case "count" -> point.count = integer(json);
      case "max" -> point.max = Double.parseDouble(json.getText());
      default -> {}
    }
  }
}
