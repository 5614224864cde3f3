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

import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import io.gpuspan.tools.report.figures.BoundedGroups;
import io.gpuspan.tools.report.figures.Column;
import io.gpuspan.tools.report.metrics.MetricTotal;
import io.gpuspan.tools.report.metrics.RunMetrics;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.spans.Sees;
import io.gpuspan.tools.report.spans.TimingSource;
import io.gpuspan.tools.report.tables.Table.Row;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One row for each direction of copy. */
@Sees({Layer.JAVA, Layer.API, Layer.DEVICE})
public final class CopyTable implements TableBuilder {
  private final RunMetrics metrics;
  private BoundedGroups<String, BestTiming> directions = new BoundedGroups<>(BestTiming::new);

  // One vantage serves all rows: a layer that knows no direction would else count a copy again.
  private @Nullable TimingSource best;

  public CopyTable(RunMetrics metrics) {
    this.metrics = metrics;
  }

  @Override
  public void accept(ReportSpan span) {
    TimingSource vantage = TimingSource.of(span);
    if (span.operation != Operation.COPY || span.error != null || vantage == null) {
      return;
    }
    if (best == null || vantage.compareTo(best) < 0) {
      best = vantage;
      directions = new BoundedGroups<>(BestTiming::new);
    }
    if (vantage == best) {
      directions.of(Objects.requireNonNullElse(span.direction, "unknown")).add(span, vantage);
    }
  }

  @Override
  public Table finish(List<String> notes) {
    Map<String, Row> rows = new LinkedHashMap<>();
    for (Map.Entry<String, BestTiming> entry : directions.entries()) {
      rows.put(entry.getKey(), entry.getValue().fill(new Row().with(DIRECTION, entry.getKey())));
    }
    addMetrics(rows);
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
            Column.MEAN,
            P50,
            P99,
            MAX,
            QUEUE_WAIT,
            BYTES,
            BANDWIDTH),
        rows.values().stream());
  }

  private void addMetrics(Map<String, Row> rows) {
    Map<String, MetricTotal> times = metrics.by(RunMetrics.COPIES, Keys.COPY_DIRECTION);
    Map<String, MetricTotal> sizes = metrics.by(RunMetrics.COPY_BYTES, Keys.COPY_DIRECTION);
    if (!times.isEmpty() && best != TimingSource.DEVICE) {
      rows.clear();
    }
    times.forEach(
        (direction, all) -> {
          Row row = rows.computeIfAbsent(direction, d -> new Row().with(DIRECTION, d));
          MetricTotal bytes = sizes.get(direction);
          if (row.withAll(all).get(Column.WITH_SPANS) != null) {
            row.without(BYTES).with(BYTES, bytes == null ? null : bytes.sum());
          }
        });
  }
}
