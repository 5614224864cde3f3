package io.gpuspan.tools.report.tables;

import static io.gpuspan.tools.report.figures.Column.BANDWIDTH;
import static io.gpuspan.tools.report.figures.Column.BYTES;
import static io.gpuspan.tools.report.figures.Column.COUNT;
import static io.gpuspan.tools.report.figures.Column.DIRECTION;
import static io.gpuspan.tools.report.figures.Column.MEASURED_ON;
import static io.gpuspan.tools.report.figures.Column.P50;
import static io.gpuspan.tools.report.figures.Column.P99;
import static io.gpuspan.tools.report.figures.Column.QUEUE_WAIT;
import static io.gpuspan.tools.report.figures.Column.TOTAL;

import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import io.gpuspan.tools.report.figures.BoundedGroups;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.spans.TimingSource;
import io.gpuspan.tools.report.tables.Table.Row;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One row for each direction of copy. */
public final class CopyTable implements TableBuilder {
  private BoundedGroups<String, BestTiming> directions = new BoundedGroups<>(BestTiming::new);

  // One vantage serves all rows: a layer that knows no direction would else count a copy again.
  private @Nullable TimingSource best;

  @Override
  public Set<Layer> layers() {
    return Set.of(Layer.JAVA, Layer.API, Layer.DEVICE);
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
    return Table.of(
        "copies",
        "Copies",
        List.of(DIRECTION, MEASURED_ON, COUNT, TOTAL, P50, P99, QUEUE_WAIT, BYTES, BANDWIDTH),
        directions.entries().stream()
            .map(entry -> entry.getValue().fill(new Row().with(DIRECTION, entry.getKey()))));
  }
}
