package io.gpuspan.tools.report.tables;

import io.gpuspan.tools.report.figures.Column;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.spans.TimingSource;
import io.gpuspan.tools.report.tables.Table.Row;
import org.jspecify.annotations.Nullable;

/**
 * The timing of work that shows on several layers, taken from the best {@link TimingSource} alone.
 */
final class BestTiming {
  /** An incident and a batch each set their times against the wall clock. */
  private static final long CLOCK_SLACK_NS = 100_000;

  private @Nullable TimingSource best;
  private Timing timing = new Timing();
  private DeviceUse use = new DeviceUse();
  private long lastEndNs = Long.MIN_VALUE;

  void add(ReportSpan span, TimingSource source) {
    if (best == null || source.compareTo(best) < 0) {
      best = source;
      timing = new Timing();
      use = new DeviceUse();
    }
    if (source == best) {
      timing.add(span);
      use.add(span);
      lastEndNs = Math.max(lastEndNs, span.endNs);
    }
  }

  boolean lacksCounters() {
    return use.lacksCounters();
  }

  boolean movedNothing() {
    return use.movedNothing();
  }

  /**
   * Work that was enqueued from {@code hungSinceNs} on may never have run. The microseconds of its
   * call would pass for its time, so the row then has none.
   */
  Row fill(Row row, long hungSinceNs) {
    use.fill(timing.fill(row)).with(Column.MEASURED_ON, best == null ? null : best.layer.label());
    return best != TimingSource.DEVICE && lastEndNs + CLOCK_SLACK_NS >= hungSinceNs
        ? row.without(Column.TOTAL, Column.P50, Column.P99, Column.MAX)
        : row;
  }
}
