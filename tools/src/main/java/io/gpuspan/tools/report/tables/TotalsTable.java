package io.gpuspan.tools.report.tables;

import io.gpuspan.model.Layer;
import io.gpuspan.tools.report.figures.Column;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.spans.Sees;
import io.gpuspan.tools.report.spark.GpuTotals;
import io.gpuspan.tools.report.tables.Table.Row;
import io.gpuspan.tools.report.totals.AllWork;
import io.gpuspan.tools.report.totals.Total;
import io.gpuspan.tools.report.totals.Totals;
import io.gpuspan.tools.report.totals.WorkKey;
import java.util.ArrayList;
import java.util.List;

/** For a sampled run: the work that has spans, the work in summaries, and all of it. */
@Sees({Layer.BATCH, Layer.DEVICE})
public final class TotalsTable implements TableBuilder {
  private final AllWork allWork;
  private final GpuTotals traced = new GpuTotals();
  private final GpuTotals summarised = new GpuTotals();
  private final GpuTotals both = new GpuTotals();
  private boolean hasSummaries;

  public TotalsTable(AllWork allWork) {
    this.allWork = allWork;
  }

  @Override
  public void accept(ReportSpan span) {
    hasSummaries |= span.summary != null;
    (span.summary != null ? summarised : traced).add(span);
    both.add(span);
  }

  @Override
  public Table finish(List<String> notes) {
    Totals totals = allWork.totals();
    List<Row> rows = new ArrayList<>();
    if (totals != null) {
      Total all = totals.all(key -> true);
      Total copies = totals.all(WorkKey::isCopy);
      rows.add(
          new Row()
              .with(Column.WORK, "all, by the " + totals.source)
              .with(Column.LAUNCHES, totals.all(WorkKey::isLaunch).count())
              .with(Column.COPIES, copies.count())
              .with(Column.BYTES, copies.bytes())
              .with(Column.GPU_TIME, all.hasTime() ? all.ns() : null)
              .with(Column.MARGIN, all.marginNs()));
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
        totals != null ? "All GPU work" : "GPU work that has spans or summaries",
        List.of(
            Column.WORK,
            Column.LAUNCHES,
            Column.COPIES,
            Column.BYTES,
            Column.GPU_TIME,
            Column.MARGIN),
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
