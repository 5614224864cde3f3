package io.gpuspan.tools.report.tables;

import static io.gpuspan.tools.report.figures.Column.CALL;
import static io.gpuspan.tools.report.figures.Column.COUNT;
import static io.gpuspan.tools.report.figures.Column.ERROR;
import static io.gpuspan.tools.report.figures.Column.LAYER;
import static io.gpuspan.tools.report.figures.Column.SITE;

import io.gpuspan.model.Layer;
import io.gpuspan.tools.report.figures.BoundedGroups;
import io.gpuspan.tools.report.figures.Column;
import io.gpuspan.tools.report.figures.SourceLine;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.spans.Sees;
import io.gpuspan.tools.report.tables.Table.Row;
import io.gpuspan.tools.report.totals.AllWork;
import io.gpuspan.tools.report.totals.Totals;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One row for each way in which a call failed. */
@Sees({Layer.JAVA, Layer.API, Layer.DEVICE, Layer.DRIVER})
public final class ErrorTable implements TableBuilder {
  private final AllWork allWork;
  private final BoundedGroups<Key, Timing> failures = new BoundedGroups<>(Timing::new);

  private record Key(Layer layer, String name, String error, @Nullable SourceLine site) {}

  public ErrorTable(AllWork allWork) {
    this.allWork = allWork;
  }

  @Override
  public void accept(ReportSpan span) {
    if (span.error != null) {
      failures.of(new Key(span.layer, span.name, span.error, span.origin.site())).add(span);
    }
  }

  @Override
  public Table finish(List<String> notes) {
    TableBuilder.noteOverflow(failures, "kinds of failure", notes);
    return Table.of(
        "errors",
        "Failures",
        List.of(CALL, LAYER, ERROR, SITE, COUNT, Column.WITH_SPANS),
        new Overlay<>(allWork, failures, ErrorTable::row, Timing::fill)
            .add(all -> all.calls(ErrorTable::keyOf), Overlay::fillCalls)
            .rows()
            .map(row -> row.without(Column.TOTAL)));
  }

  private static @Nullable Key keyOf(Totals.CallKey call) {
    String error = call.error();
    return error == null ? null : new Key(call.layer(), call.name(), error, call.site());
  }

  private static Row row(Key key) {
    Row row = new Row().with(ERROR, key.error()).with(SITE, key.site());
    return key.layer() == Layer.BATCH
        ? row.with(CALL, "all, by the metrics")
        : row.with(CALL, key.name()).with(LAYER, key.layer().label());
  }
}
