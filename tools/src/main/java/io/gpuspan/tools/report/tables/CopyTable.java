package io.gpuspan.tools.report.tables;

import static io.gpuspan.tools.report.figures.Column.BANDWIDTH;
import static io.gpuspan.tools.report.figures.Column.BYTES;
import static io.gpuspan.tools.report.figures.Column.COUNT;
import static io.gpuspan.tools.report.figures.Column.DIRECTION;
import static io.gpuspan.tools.report.figures.Column.MAX;
import static io.gpuspan.tools.report.figures.Column.MEASURED_ON;
import static io.gpuspan.tools.report.figures.Column.P50;
import static io.gpuspan.tools.report.figures.Column.P99;
import static io.gpuspan.tools.report.figures.Column.QUEUE_WAIT;
import static io.gpuspan.tools.report.figures.Column.TOTAL;

import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import io.gpuspan.tools.report.figures.BoundedGroups;
import io.gpuspan.tools.report.figures.Column;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.spans.Sees;
import io.gpuspan.tools.report.spans.TimingSource;
import io.gpuspan.tools.report.tables.Table.Row;
import io.gpuspan.tools.report.totals.AllWork;
import io.gpuspan.tools.report.totals.Totals;
import io.gpuspan.tools.report.totals.WorkKey;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One row for each direction of copy. */
@Sees({Layer.BATCH, Layer.JAVA, Layer.API, Layer.DEVICE})
public final class CopyTable implements TableBuilder {
  private final AllWork allWork;
  private BoundedGroups<String, BestTiming> directions = new BoundedGroups<>(BestTiming::new);

  // One source serves all rows: a layer that knows no direction would else count a copy again.
  private @Nullable TimingSource best;

  private long hungSinceNs = Long.MAX_VALUE;

  public CopyTable(AllWork allWork) {
    this.allWork = allWork;
  }

  @Override
  public void accept(ReportSpan span) {
    if (span.isUnfinished) {
      hungSinceNs = Math.min(hungSinceNs, span.startNs);
    }
    TimingSource source = TimingSource.of(span);
    if (span.operation != Operation.COPY || span.error != null || source == null) {
      return;
    }
    if (best == null || source.compareTo(best) < 0) {
      best = source;
      directions = new BoundedGroups<>(BestTiming::new);
    }
    if (source == best) {
      String direction = Objects.requireNonNullElse(span.direction, "unknown");
      directions
          .of(span.isMigration ? direction + " (unified memory migration)" : direction)
          .add(span, source);
    }
  }

  @Override
  public Table finish(List<String> notes) {
    Totals totals = allWork.totals();
    if (best != TimingSource.DEVICE && totals != null && totals.all(WorkKey::isCopy).hasTime()) {
      directions = new BoundedGroups<>(BestTiming::new);
    }
    Stream<Row> rows =
        new Overlay<>(
                allWork,
                directions,
                name -> new Row().with(DIRECTION, name),
                (timing, row) -> timing.fill(row, hungSinceNs))
            .add(all -> all.bySubject(Operation.COPY, null), Overlay::fillCommands)
            .rows();
    if (directions.values().stream().anyMatch(BestTiming::movedNothing)) {
      notes.add(
          "Some copies ended sooner than their bytes could have moved, as when the device uses the"
              + " host's memory in place. They are given no bandwidth.");
    }
    return Table.of(
        "copies",
        "Copies",
        List.of(
            DIRECTION,
            MEASURED_ON,
            COUNT,
            Column.WITH_SPANS,
            TOTAL,
            Column.MARGIN,
            Column.MEAN,
            P50,
            P99,
            MAX,
            QUEUE_WAIT,
            BYTES,
            BANDWIDTH),
        rows);
  }
}
