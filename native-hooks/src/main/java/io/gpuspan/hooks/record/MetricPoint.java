package io.gpuspan.hooks.record;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One series of a metric, as {@code gs_point} in metrics/metrics.h has it.
 *
 * @param isOverflow it stands for all series past the limit, and has no labels
 * @param api an index into {@link Record#APIS}
 * @param subject the string id of the kernel, the direction or the error, or 0
 * @param device the string id of the device's identity, or 0
 * @param exponential null unless those buckets are being counted
 */
@SuppressWarnings("ArrayRecordComponent") // never compared or changed
public record MetricPoint(
    Metric metric,
    boolean isOverflow,
    int api,
    int subject,
    int device,
    double sum,
    long min,
    long max,
    long[] buckets,
    @Nullable ExponentialCounts exponential) {

  /** In the order of {@code gs_metric}, then what only Java counts. */
  public enum Metric {
    KERNEL_DURATION,
    COPY_DURATION,
    COPY_SIZE,
    WAIT_DURATION,
    ERRORS,
    BLOCKED,
    BUILD_DURATION,
    METHOD_DURATION,
    CONTENTION,
    BUSY,
    ALLOCATED,
    FALLBACKS
  }

  public static final int SERIES_LIMIT = 500;
  public static final int BUCKETS = 25;
  private static final int WORDS = 9 + BUCKETS;

  public long count() {
    return Arrays.stream(buckets).sum();
  }

  /** Adds the values of another series of the same metric. The labels stay this one's. */
  public MetricPoint plus(MetricPoint other) {
    long[] both = Arrays.copyOf(buckets, BUCKETS);
    for (int i = 0; i < other.buckets.length; i++) {
      both[i] += other.buckets[i];
    }
    return new MetricPoint(
        metric,
        isOverflow,
        api,
        subject,
        device,
        sum + other.sum,
        Math.min(min, other.min),
        Math.max(max, other.max),
        both,
        exponential == null || other.exponential == null
            ? exponential
            : exponential.plus(other.exponential));
  }

  /** Takes what {@code gs_read_metrics} and {@code gs_exponential_counts} give. */
  public static List<MetricPoint> parse(long[] words, long @Nullable [] exponentialWords) {
    List<MetricPoint> points = new ArrayList<>();
    Iterator<ExponentialCounts> exponential =
        ExponentialCounts.parse(exponentialWords == null ? new long[0] : exponentialWords)
            .iterator();
    for (int at = 0; at < words.length; at += WORDS) {
      Metric metric = Metric.values()[(int) words[at]];
      long low = words[at + 5];
      double unsigned = (low >>> 1) * 2.0 + (low & 1) + words[at + 6] * 0x1p64;
      points.add(
          new MetricPoint(
              metric,
              words[at + 1] != 0,
              (int) words[at + 2],
              (int) words[at + 3],
              (int) words[at + 4],
              metric == Metric.ALLOCATED ? (double) low : unsigned,
              words[at + 7],
              words[at + 8],
              Arrays.copyOfRange(words, at + 9, at + WORDS),
              exponential.hasNext() ? exponential.next() : null));
    }
    return points;
  }
}
