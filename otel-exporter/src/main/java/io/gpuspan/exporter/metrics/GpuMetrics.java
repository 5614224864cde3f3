package io.gpuspan.exporter.metrics;

import io.gpuspan.hooks.record.EntryPoint;
import io.gpuspan.hooks.record.JavaCounts;
import io.gpuspan.hooks.record.MetricPoint;
import io.gpuspan.hooks.record.MetricPoint.Metric;
import io.gpuspan.hooks.record.Record;
import io.gpuspan.hooks.record.RecordSource;
import io.gpuspan.hooks.record.Symbols;
import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Keys;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the application's threads have counted up to one moment. */
public final class GpuMetrics {
  static final Attributes OVERFLOW =
      Attributes.builder().put(AttributeKey.booleanKey("otel.metric.overflow"), true).build();

  private final RecordSource source;
  private final List<MetricPoint> points;

  public GpuMetrics(RecordSource source) {
    this.source = source;
    points = new ArrayList<>(source.metrics());
    points.addAll(JavaCounts.ERRORS.points());
    points.addAll(JavaCounts.FALLBACKS.points());
  }

  /**
   * Leaves out a series that a thread has named, and not yet counted in. Those of equal labels add
   * up: Java and C each have their own ids for a name, and their own overflow.
   */
  List<MetricPoint> points(Metric metric) {
    Map<Attributes, MetricPoint> byLabels = new LinkedHashMap<>();
    for (MetricPoint point : points) {
      if (point.metric() == metric && (metric == Metric.ALLOCATED || point.count() > 0)) {
        byLabels.merge(labels(point), point, MetricPoint::plus);
      }
    }
    return List.copyOf(byLabels.values());
  }

  @Nullable String subject(MetricPoint point) {
    if (Symbols.value(point.subject()) instanceof EntryPoint method) {
      return method.name();
    }
    return point.isOverflow() ? null : source.text(point.subject());
  }

  Attributes labels(MetricPoint point) {
    if (point.isOverflow()) {
      return OVERFLOW;
    }
    AttributeKey<String> subject =
        switch (point.metric()) {
          case COPY_DURATION, COPY_SIZE -> Keys.COPY_DIRECTION;
          case METHOD_DURATION -> Keys.METHOD_NAME;
          case ERRORS -> Keys.ERROR_TYPE;
          default -> Keys.KERNEL_NAME;
        };
    return Attributes.builder()
        .put(subject, subject(point))
        .putAll(source.device(point.device()))
        .put(Keys.API, point.api() == 0 ? null : Record.APIS.get(point.api()))
        .build();
  }
}
