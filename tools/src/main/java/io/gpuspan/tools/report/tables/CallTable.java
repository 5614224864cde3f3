package io.gpuspan.tools.report.tables;

import static io.gpuspan.tools.report.figures.Column.CALL;
import static io.gpuspan.tools.report.figures.Column.COUNT;
import static io.gpuspan.tools.report.figures.Column.LAYER;
import static io.gpuspan.tools.report.figures.Column.MAX;
import static io.gpuspan.tools.report.figures.Column.P50;
import static io.gpuspan.tools.report.figures.Column.P99;
import static io.gpuspan.tools.report.figures.Column.TOTAL;

import io.gpuspan.model.Layer;
import io.gpuspan.tools.report.figures.BoundedGroups;
import io.gpuspan.tools.report.figures.Column;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.spans.Sees;
import io.gpuspan.tools.report.tables.Table.Row;
import io.gpuspan.tools.report.totals.AllWork;
import io.gpuspan.tools.report.totals.Totals;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One row for each function of the runtime or the driver, and each name of a range. */
@Sees({Layer.API, Layer.DRIVER, Layer.RANGE})
public final class CallTable implements TableBuilder {
  private final AllWork allWork;
  private final BoundedGroups<Key, Timing> calls = new BoundedGroups<>(Timing::new);

  private record Key(Layer layer, String name) {}

  public CallTable(AllWork allWork) {
    this.allWork = allWork;
  }

  @Override
  public void accept(ReportSpan span) {
    calls.of(new Key(span.layer, span.name)).add(span);
  }

  @Override
  public Table finish(List<String> notes) {
    TableBuilder.noteOverflow(calls, "runtime and driver functions", notes);
    return Table.of(
        "calls",
        "Runtime and driver calls",
        List.of(CALL, LAYER, COUNT, Column.WITH_SPANS, Column.PARTS, TOTAL, P50, P99, MAX),
        new Overlay<>(allWork, calls, CallTable::row, Timing::fill)
            .add(all -> all.calls(CallTable::keyOf), Overlay::fillCalls)
            .rows());
  }

  private static @Nullable Key keyOf(Totals.CallKey call) {
    boolean isListed = call.layer() == Layer.API || call.layer() == Layer.DRIVER;
    return isListed ? new Key(call.layer(), call.name()) : null;
  }

  private static Row row(Key key) {
    return new Row().with(CALL, key.name()).with(LAYER, key.layer().label());
  }
}
