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
  private @Nullable TimingSource best;
  private Timing timing = new Timing();
  private DeviceUse use = new DeviceUse();

  void add(ReportSpan span, TimingSource vantage) {
    if (best == null || vantage.compareTo(best) < 0) {
      best = vantage;
      timing = new Timing();
      use = new DeviceUse();
    }
    if (vantage == best) {
      timing.add(span);
      use.add(span);
    }
  }

  boolean movedNothing() {
    return use.movedNothing();
  }

  Row fill(Row row) {
    return use.fill(timing.fill(row))
        .with(Column.MEASURED_ON, best == null ? null : best.layer.label());
  }
}
