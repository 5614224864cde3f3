package io.gpuspan.tools.report.tables;

import io.gpuspan.tools.report.figures.Column;
import io.gpuspan.tools.report.figures.Durations;
import io.gpuspan.tools.report.figures.Sums;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.tables.Table.Row;

/** How often something happened and, where the input has times, how long it took. */
final class Timing {
  private final Durations durations = new Durations();
  private long count;

  // A long range comes in parts, which add to the time but say nothing of how long a range lasts.
  private long parts;
  private long partsNs;

  void add(ReportSpan span) {
    if (span.isPartial) {
      parts++;
      partsNs = Sums.plus(partsNs, span.durationNs());
      return;
    }
    count++;
    if (span.hasDuration() && !span.isMoment()) {
      durations.add(span.durationNs());
    }
  }

  Row fill(Row row) {
    if (durations.count() > 0) {
      row.with(Column.TOTAL, durations.total())
          .with(Column.P50, durations.percentile(50))
          .with(Column.P99, durations.percentile(99))
          .with(Column.MAX, durations.max());
    }
    if (parts > 0) {
      row.with(Column.PARTS, parts).with(Column.TOTAL, Sums.plus(durations.total(), partsNs));
    }
    return row.with(Column.COUNT, count > 0 ? count : null);
  }
}
