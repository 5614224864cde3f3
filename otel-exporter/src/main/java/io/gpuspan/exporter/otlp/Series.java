package io.gpuspan.exporter.otlp;

import io.gpuspan.hooks.record.ExponentialCounts;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one series of a metric has come to since a time, in the metric's unit.
 *
 * @param value a {@code Long} or a {@code Double}; of a histogram, the sum
 */
public record Series(long startNs, Number value, @Nullable Histogram histogram) {
  /** A kept span that had this value. */
  public record Exemplar(String traceId, long spanId, long epochNs, double value) {}

  /**
   * How the values were spread.
   *
   * @param min NaN if it is not known; the same for {@code max}
   * @param counts one more than there are bounds
   * @param exponential if not null, it is exported in place of those buckets
   */
  @SuppressWarnings("ArrayRecordComponent") // never compared or changed
  public record Histogram(
      double min,
      double max,
      double[] bounds,
      long[] counts,
      @Nullable ExponentialCounts exponential,
      List<Exemplar> exemplars) {
    long count() {
      return Arrays.stream(counts).sum();
    }

    /** An interval's least or greatest value is known only if it set a record. */
    private Histogram minus(Histogram before) {
      long[] added = new long[counts.length];
      Arrays.setAll(added, i -> counts[i] - before.counts[i]);
      return new Histogram(
          min < before.min ? min : Double.NaN,
          max > before.max ? max : Double.NaN,
          bounds,
          added,
          exponential == null || before.exponential == null
              ? exponential
              : exponential.minus(before.exponential),
          exemplars.stream().filter(exemplar -> !before.exemplars.contains(exemplar)).toList());
    }
  }

  /** Returns what was added since it was {@code before}, at that time; or null if nothing was. */
  @Nullable Series minus(Series before, long beforeNs) {
    double added = value.doubleValue() - before.value.doubleValue();
    if (histogram != null && before.histogram != null) {
      return histogram.count() == before.histogram.count()
          ? null
          : new Series(beforeNs, added, histogram.minus(before.histogram));
    }
    Number amount =
        value instanceof Long now ? (Number) (now - before.value.longValue()) : (Number) added;
    return amount.doubleValue() == 0 ? null : new Series(beforeNs, amount, null);
  }
}
