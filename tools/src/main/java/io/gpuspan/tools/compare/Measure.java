package io.gpuspan.tools.compare;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.gpuspan.tools.report.totals.MetricTotal;
import org.jspecify.annotations.Nullable;

/** What one run tells of a kernel, a direction of copy, a line or a kind of request. */
final class Measure {
  final Stretches times = new Stretches();

  /** Its calls wait for other work, so their time is not their own. */
  boolean mayBeWaiting;

  /** The same work by the metrics, which include what has no spans. */
  @Nullable MetricTotal all;

  long count() {
    return all == null ? times.count() : Math.max(all.count(), times.count());
  }

  long totalNs() {
    return all != null && all.count() > times.count() ? all.sumNs() : times.totalNs();
  }

  double meanNs() {
    return (double) totalNs() / (double) Math.max(1, count());
  }

  /** Returns the metrics' mean without the slowest value, which may be a warm-up or a freak. */
  double trimmedMeanNs() {
    MetricTotal total = requireNonNull(all);
    return (double) (total.sumNs() - requireNonNullElse(total.maxNs(), 0L))
        / (double) (total.count() - 1);
  }

  /** Returns the median of the stretches' means, which one freak run or a warm-up does not move. */
  double typicalNs() {
    return times.count() == 0 ? meanNs() : median(times.means(1));
  }

  static double median(double[] sorted) {
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
