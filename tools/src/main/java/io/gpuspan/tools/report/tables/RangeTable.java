package io.gpuspan.tools.report.tables;

import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import io.gpuspan.tools.report.figures.BoundedGroups;
import io.gpuspan.tools.report.figures.Column;
import io.gpuspan.tools.report.figures.Sums;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.spans.Sees;
import io.gpuspan.tools.report.tables.Table.Row;
import io.gpuspan.tools.report.totals.AllWork;
import java.util.List;

/** One row for each name of a range, with the kernels that were launched directly within it. */
@Sees({Layer.RANGE, Layer.DEVICE})
public final class RangeTable implements TableBuilder {
  private final AllWork allWork;
  private final BoundedGroups<String, Range> ranges = new BoundedGroups<>(Range::new);

  private static final class Range {
    final Timing timing = new Timing();
    long launches;
    long kernelNs;
  }

  public RangeTable(AllWork allWork) {
    this.allWork = allWork;
  }

  @Override
  public void accept(ReportSpan span) {
    String name = span.origin.range();
    if (span.layer == Layer.RANGE) {
      ranges.of(span.name).timing.add(span);
    } else if (name != null && span.operation == Operation.LAUNCH) {
      Range range = ranges.of(name);
      range.launches++;
      range.kernelNs = Sums.plus(range.kernelNs, span.durationNs());
    }
  }

  @Override
  public Table finish(List<String> notes) {
    TableBuilder.noteOverflow(ranges, "ranges", notes);
    return Table.of(
        "ranges",
        "Ranges",
        List.of(
            Column.RANGE,
            Column.COUNT,
            Column.WITH_SPANS,
            Column.PARTS,
            Column.TOTAL,
            Column.P50,
            Column.P99,
            Column.MAX,
            Column.OWN_LAUNCHES,
            Column.OWN_KERNEL_TIME),
        new Overlay<>(allWork, ranges, name -> new Row().with(Column.RANGE, name), RangeTable::fill)
            .rows());
  }

  private static void fill(Range range, Row row) {
    range.timing.fill(row);
    if (range.launches > 0) {
      row.with(Column.OWN_LAUNCHES, range.launches).with(Column.OWN_KERNEL_TIME, range.kernelNs);
    }
  }
}
