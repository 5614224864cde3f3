package io.gpuspan.exporter.prometheus;

import io.gpuspan.exporter.otlp.MetricRequest;
import io.gpuspan.exporter.otlp.MetricRequest.Kind;
import io.gpuspan.exporter.otlp.MetricRequest.Metric;
import io.gpuspan.exporter.otlp.Series;
import io.gpuspan.model.Attributes;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Exemplar;
import io.prometheus.metrics.model.snapshots.Exemplars;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.InfoSnapshot;
import io.prometheus.metrics.model.snapshots.InfoSnapshot.InfoDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricMetadata;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;

/** Puts cumulative metrics into the model of Prometheus's client library. */
final class Snapshots {
  private Snapshots() {}

  static MetricSnapshots of(MetricRequest request) {
    List<MetricSnapshot> all = new ArrayList<>();
    all.add(
        new InfoSnapshot(
            new MetricMetadata("target", "Target metadata"),
            List.of(new InfoDataPointSnapshot(Names.labels(request.resource())))));
    request.metrics().forEach((metric, series) -> all.add(of(metric, series)));
    return new MetricSnapshots(all);
  }

  private static MetricSnapshot of(Metric metric, Map<Attributes, Series> series) {
    MetricMetadata name = Names.metric(metric.name(), metric.unit(), metric.description());
    if (metric.kind() == Kind.HISTOGRAM || metric.kind() == Kind.EXPONENTIAL_HISTOGRAM) {
      return new HistogramSnapshot(name, points(series, Snapshots::histogram));
    } else if (metric.kind() == Kind.COUNTER) {
      return new CounterSnapshot(
          name,
          points(series, (labels, all) -> new CounterDataPointSnapshot(sum(all), labels, null, 0)));
    }
    return new GaugeSnapshot(
        name, points(series, (labels, all) -> new GaugeDataPointSnapshot(sum(all), labels, null)));
  }

  /** Series whose attributes differ can have equal labels, and then add up. */
  private static <T> List<T> points(
      Map<Attributes, Series> series, BiFunction<Labels, List<Series>, T> point) {
    Map<Labels, List<Series>> byLabels = new HashMap<>();
    series.forEach(
        (attributes, one) ->
            byLabels.computeIfAbsent(Names.labels(attributes), key -> new ArrayList<>()).add(one));
    List<T> points = new ArrayList<>();
    byLabels.forEach((labels, all) -> points.add(point.apply(labels, all)));
    return points;
  }

  private static double sum(List<Series> all) {
    double sum = 0;
    for (Series series : all) {
      sum += series.value().doubleValue();
    }
    return sum;
  }

  /** The text formats have only fixed buckets, which are counted beside any exponential ones. */
  private static HistogramDataPointSnapshot histogram(Labels labels, List<Series> all) {
    double[] finite = Objects.requireNonNull(all.get(0).histogram()).bounds();
    double[] bounds = Arrays.copyOf(finite, finite.length + 1);
    bounds[finite.length] = Double.POSITIVE_INFINITY;
    long[] counts = new long[bounds.length];
    List<Exemplar> exemplars = new ArrayList<>();
    for (Series series : all) {
      Series.Histogram histogram = Objects.requireNonNull(series.histogram());
      Arrays.setAll(counts, bucket -> counts[bucket] + histogram.counts()[bucket]);
      histogram.exemplars().forEach(kept -> exemplars.add(exemplar(kept)));
    }
    return new HistogramDataPointSnapshot(
        ClassicHistogramBuckets.of(bounds, counts), sum(all), labels, Exemplars.of(exemplars), 0);
  }

  private static Exemplar exemplar(Series.Exemplar kept) {
    String spanId = HexFormat.of().toHexDigits(kept.spanId());
    Labels ids = Labels.of(Exemplar.SPAN_ID, spanId, Exemplar.TRACE_ID, kept.traceId());
    return new Exemplar(kept.value(), ids, kept.epochNs() / 1_000_000);
  }
}
