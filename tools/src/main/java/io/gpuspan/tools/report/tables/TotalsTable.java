package io.gpuspan.tools.report.tables;

import io.gpuspan.model.Layer;
import io.gpuspan.tools.report.figures.Column;
import io.gpuspan.tools.report.figures.Sums;
import io.gpuspan.tools.report.metrics.MetricTotal;
import io.gpuspan.tools.report.metrics.RunMetrics;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.spans.Sees;
import io.gpuspan.tools.report.spark.GpuTotals;
import io.gpuspan.tools.report.tables.Table.Row;
import java.util.ArrayList;
import java.util.List;

/** For a sampled run: the work that has spans, the work in summaries, and all of it. */
@Sees({Layer.BATCH, Layer.DEVICE})
public final class TotalsTable implements TableBuilder {
  private final RunMetrics metrics;
  private final GpuTotals traced = new GpuTotals();
  private final GpuTotals summarised = new GpuTotals();
  private final GpuTotals both = new GpuTotals();
  private boolean hasSummaries;

  public TotalsTable(RunMetrics metrics) {
    this.metrics = metrics;
  }

  @Override
  public void accept(ReportSpan span) {
    hasSummaries |= span.summary != null;
    (span.summary != null ? summarised : traced).add(span);
    both.add(span);
  }

  @Override
  public Table finish(List<String> notes) {
    MetricTotal kernels = metrics.all(RunMetrics.KERNELS);
    MetricTotal copies = metrics.all(RunMetrics.COPIES);
    // The last export of a process that was killed may be behind its spans.
    boolean metricsHaveMore =
        kernels.count() + copies.count() > traced.operations()
            && kernels.count() + copies.count() >= both.operations();
    List<Row> rows = new ArrayList<>();
    if (metricsHaveMore) {
      rows.add(
          new Row()
              .with(Column.WORK, "all, by the metrics")
              .with(Column.LAUNCHES, kernels.count())
              .with(Column.COPIES, copies.count())
              .with(Column.BYTES, metrics.all(RunMetrics.COPY_BYTES).sum())
              .with(Column.GPU_TIME, Sums.plus(kernels.sumNs(), copies.sumNs())));
    } else if (hasSummaries) {
      rows.add(row("spans and summaries", both));
    }
    if (!rows.isEmpty() && traced.operations() > 0) {
      rows.add(row("with spans", traced));
    }
    if (hasSummaries) {
      rows.add(row("in summaries", summarised));
    }
    return Table.inOrder(
        "totals",
        "All GPU work",
        List.of(Column.WORK, Column.LAUNCHES, Column.COPIES, Column.BYTES, Column.GPU_TIME),
        rows);
  }

  private static Row row(String name, GpuTotals work) {
    return new Row()
        .with(Column.WORK, name)
        .with(Column.LAUNCHES, work.launches)
        .with(Column.COPIES, work.copies)
        .with(Column.BYTES, work.copyBytes)
        .with(Column.GPU_TIME, work.lacksTime ? null : work.deviceNs());
  }
}
