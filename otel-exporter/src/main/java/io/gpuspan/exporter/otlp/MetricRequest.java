package io.gpuspan.exporter.otlp;

import static io.gpuspan.exporter.otlp.Field.ProtoType.*;

import io.gpuspan.exporter.otlp.Series.Histogram;
import io.gpuspan.hooks.record.ExponentialCounts;
import io.gpuspan.model.Attributes;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A process's metrics at one time, which are written as the SDK would.
 *
 * @param metrics the series of each, by their labels; it has at least one
 */
public record MetricRequest(
    Attributes resource, long timeNs, boolean isDelta, Map<Metric, Map<Attributes, Series>> metrics)
    implements Encoding.Request {
  /** Only a counter and a histogram have deltas. */
  public enum Kind {
    GAUGE,
    COUNTER,
    UP_DOWN_COUNTER,
    HISTOGRAM,
    EXPONENTIAL_HISTOGRAM
  }

  public record Metric(String name, Kind kind, String unit, String description) {}

  // metrics.proto
  private static final Field RESOURCE_METRICS = new Field(1, "resourceMetrics", REPEATED_MESSAGE);
  private static final Field SCOPE_METRICS = new Field(2, "scopeMetrics", REPEATED_MESSAGE);
  private static final Field METRICS = new Field(2, "metrics", REPEATED_MESSAGE);
  private static final Field NAME = new Field(1, "name", BYTES);
  private static final Field DESCRIPTION = new Field(2, "description", BYTES);
  private static final Field UNIT = new Field(3, "unit", BYTES);
  private static final Field GAUGE = new Field(5, "gauge", MESSAGE);
  private static final Field SUM = new Field(7, "sum", MESSAGE);
  private static final Field HISTOGRAM = new Field(9, "histogram", MESSAGE);
  private static final Field EXPONENTIAL = new Field(10, "exponentialHistogram", MESSAGE);
  private static final Field POINTS = new Field(1, "dataPoints", REPEATED_MESSAGE);
  private static final Field TEMPORALITY = new Field(2, "aggregationTemporality", INT32);
  private static final Field IS_MONOTONIC = new Field(3, "isMonotonic", BOOL);
  private static final Field START = new Field(2, "startTimeUnixNano", FIXED64);
  private static final Field TIME = new Field(3, "timeUnixNano", FIXED64);
  private static final int DELTA = 1;
  private static final int CUMULATIVE = 2;

  // NumberDataPoint
  private static final Field AS_DOUBLE = new Field(4, "asDouble", DOUBLE);
  private static final Field AS_INT = new Field(6, "asInt", FIXED64);
  private static final Field NUMBER_EXEMPLARS = new Field(5, "exemplars", REPEATED_MESSAGE);
  private static final Field NUMBER_LABELS = new Field(7, "attributes", REPEATED_MESSAGE);

  // HistogramDataPoint
  private static final Field COUNT = new Field(4, "count", FIXED64);
  private static final Field TOTAL = new Field(5, "sum", DOUBLE);
  private static final Field COUNTS = new Field(6, "bucketCounts", FIXED64);
  private static final Field BOUNDS = new Field(7, "explicitBounds", DOUBLE);
  private static final Field EXEMPLARS = new Field(8, "exemplars", REPEATED_MESSAGE);
  private static final Field LABELS = new Field(9, "attributes", REPEATED_MESSAGE);
  private static final Field MIN = new Field(11, "min", DOUBLE);
  private static final Field MAX = new Field(12, "max", DOUBLE);

  // ExponentialHistogramDataPoint, where it differs
  private static final Field EXP_LABELS = new Field(1, "attributes", REPEATED_MESSAGE);
  private static final Field SCALE = new Field(6, "scale", SINT32);
  private static final Field ZEROS = new Field(7, "zeroCount", FIXED64);
  private static final Field POSITIVE = new Field(8, "positive", MESSAGE);
  private static final Field NEGATIVE = new Field(9, "negative", MESSAGE);
  private static final Field EXP_EXEMPLARS = new Field(11, "exemplars", REPEATED_MESSAGE);
  private static final Field EXP_MIN = new Field(12, "min", DOUBLE);
  private static final Field EXP_MAX = new Field(13, "max", DOUBLE);
  private static final Field OFFSET = new Field(1, "offset", SINT32);
  private static final Field EXP_COUNTS = new Field(2, "bucketCounts", INT64);

  // Exemplar
  private static final Field SEEN_AT = new Field(2, "timeUnixNano", FIXED64);
  private static final Field SEEN_VALUE = new Field(3, "asDouble", DOUBLE);
  private static final Field SPAN_ID = new Field(4, "spanId", BYTES);
  private static final Field TRACE_ID = new Field(5, "traceId", BYTES);
  private static final Field FILTERED = new Field(7, "filteredAttributes", REPEATED_MESSAGE);

  /**
   * Returns what was added to cumulative values since an earlier request. A series to which nothing
   * was added is left out, and one that is new holds its delta already.
   */
  public MetricRequest since(MetricRequest earlier) {
    Map<Metric, Map<Attributes, Series>> deltas = new LinkedHashMap<>();
    metrics.forEach(
        (metric, all) -> {
          Map<Attributes, Series> added = new LinkedHashMap<>(all);
          if (metric.kind != Kind.GAUGE && metric.kind != Kind.UP_DOWN_COUNTER) {
            earlier
                .metrics
                .getOrDefault(metric, Map.of())
                .forEach(
                    (labels, before) ->
                        added.computeIfPresent(
                            labels, (same, now) -> now.minus(before, earlier.timeNs)));
          }
          if (!added.isEmpty()) {
            deltas.put(metric, added);
          }
        });
    return new MetricRequest(resource, timeNs, true, deltas);
  }

  @Override
  public void writeTo(Encoding out) {
    out.beginList(RESOURCE_METRICS);
    out.process(
        RESOURCE_METRICS,
        resource,
        SCOPE_METRICS,
        () -> {
          out.beginList(METRICS);
          metrics.forEach((metric, series) -> write(metric, series, out));
          out.endList();
        });
    out.endList();
  }

  private void write(Metric metric, Map<Attributes, Series> all, Encoding out) {
    out.begin(METRICS);
    out.text(NAME, metric.name);
    out.text(DESCRIPTION, metric.description);
    out.text(UNIT, metric.unit);
    out.begin(
        switch (metric.kind) {
          case GAUGE -> GAUGE;
          case COUNTER, UP_DOWN_COUNTER -> SUM;
          case HISTOGRAM -> HISTOGRAM;
          case EXPONENTIAL_HISTOGRAM -> EXPONENTIAL;
        });
    out.beginList(POINTS);
    all.forEach((labels, series) -> write(labels, series, out));
    out.endList();
    if (metric.kind != Kind.GAUGE) {
      out.number(TEMPORALITY, isDelta && metric.kind != Kind.UP_DOWN_COUNTER ? DELTA : CUMULATIVE);
      out.unlessZero(IS_MONOTONIC, metric.kind == Kind.COUNTER ? 1 : 0);
    }
    out.end();
    out.end();
  }

  private void write(Attributes labels, Series series, Encoding out) {
    out.begin(POINTS);
    out.number(START, series.startNs());
    out.number(TIME, timeNs);
    Histogram histogram = series.histogram();
    if (histogram != null) {
      write(labels, series.value().doubleValue(), histogram, out);
    } else {
      if (series.value() instanceof Long whole) {
        out.number(AS_INT, whole);
      } else {
        out.real(AS_DOUBLE, series.value().doubleValue());
      }
      write(NUMBER_EXEMPLARS, List.of(), out);
      out.attributes(NUMBER_LABELS, labels);
    }
    out.end();
  }

  private static void write(Attributes labels, double sum, Histogram histogram, Encoding out) {
    ExponentialCounts buckets = histogram.exponential();
    out.number(COUNT, histogram.count());
    out.real(TOTAL, sum);
    if (!Double.isNaN(histogram.min())) {
      out.real(buckets == null ? MIN : EXP_MIN, histogram.min());
    }
    if (!Double.isNaN(histogram.max())) {
      out.real(buckets == null ? MAX : EXP_MAX, histogram.max());
    }
    if (buckets == null) {
      out.numbers(COUNTS, histogram.counts());
      out.numbers(
          BOUNDS, Arrays.stream(histogram.bounds()).mapToLong(Double::doubleToLongBits).toArray());
    } else {
      out.unlessZero(SCALE, buckets.scale());
      out.unlessZero(ZEROS, histogram.count() - buckets.total());
      out.begin(POSITIVE);
      if (buckets.counts().length > 0) {
        out.unlessZero(OFFSET, buckets.first());
        out.numbers(EXP_COUNTS, buckets.counts());
      }
      out.end();
      out.begin(NEGATIVE);
      out.end();
    }
    write(buckets == null ? EXEMPLARS : EXP_EXEMPLARS, histogram.exemplars(), out);
    out.attributes(buckets == null ? LABELS : EXP_LABELS, labels);
  }

  private static void write(Field field, List<Series.Exemplar> exemplars, Encoding out) {
    out.beginList(field);
    for (Series.Exemplar exemplar : exemplars) {
      out.begin(field);
      out.number(SEEN_AT, exemplar.epochNs());
      out.real(SEEN_VALUE, exemplar.value());
      out.spanId(SPAN_ID, exemplar.spanId());
      out.traceId(TRACE_ID, exemplar.traceId());
      out.attributes(FILTERED, Attributes.empty());
      out.end();
    }
    out.endList();
  }
}
