package io.gpuspan.exporter.metrics;

import io.gpuspan.hooks.record.MetricPoint.Metric;
import java.util.Arrays;
import java.util.stream.LongStream;

/** A histogram's buckets, as metrics/metrics.c fills them, and its unit. */
enum Buckets {
  /** From 1 µs to 50 s in steps of 1, 2, 5. */
  SECONDS(
      LongStream.iterate(1000, ns -> ns * 10)
          .limit(8)
          .flatMap(ns -> LongStream.of(ns, 2 * ns, 5 * ns)),
      1e9),

  /** From 64 bytes to 16 GiB in steps of 4. */
  BYTES(LongStream.iterate(64, n -> n * 4).limit(15), 1);

  @SuppressWarnings("ImmutableEnumChecker") // never changed
  private final long[] bounds;

  private final double perUnit;

  Buckets(LongStream bounds, double perUnit) {
    this.bounds = bounds.toArray();
    this.perUnit = perUnit;
  }

  static Buckets of(Metric metric) {
    return metric == Metric.COPY_SIZE ? BYTES : SECONDS;
  }

  int count() {
    return bounds.length + 1;
  }

  int indexOf(long value) {
    int found = Arrays.binarySearch(bounds, value);
    return found >= 0 ? found : -found - 1;
  }

  double inUnits(double value) {
    return value / perUnit;
  }

  double[] boundsInUnits() {
    return Arrays.stream(bounds).mapToDouble(this::inUnits).toArray();
  }
}
