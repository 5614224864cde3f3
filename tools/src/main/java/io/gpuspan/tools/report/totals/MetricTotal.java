package io.gpuspan.tools.report.totals;

import io.gpuspan.tools.read.run.MetricPoint;
import io.gpuspan.tools.report.figures.Sums;
import org.jspecify.annotations.Nullable;

/** Some series of one metric, added up. Times are in seconds, as they were exported. */
public final class MetricTotal {
  private long count;
  private double sum;
  private double max = Double.NaN;

  void add(MetricPoint point) {
    add(point.count(), point.value(), point.max());
  }

  void add(MetricTotal other) {
    add(other.count, other.sum, other.max);
  }

  private void add(long values, double theirSum, double theirMax) {
    count = Sums.plus(count, values);
    sum += Math.max(0, theirSum);
    max = Double.isNaN(max) || theirMax > max ? theirMax : max;
  }

  public long count() {
    return count;
  }

  /** Returns the sum of a metric that is no time. */
  public long sum() {
    return Math.round(sum);
  }

  public long sumNs() {
    return Math.round(1e9 * sum);
  }

  public @Nullable Long maxNs() {
    return max >= 0 ? Math.round(1e9 * max) : null;
  }
}
