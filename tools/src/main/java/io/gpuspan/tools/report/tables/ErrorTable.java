package io.gpuspan.tools.report.tables;

import static io.gpuspan.tools.report.figures.Column.CALL;
import static io.gpuspan.tools.report.figures.Column.COUNT;
import static io.gpuspan.tools.report.figures.Column.ERROR;
import static io.gpuspan.tools.report.figures.Column.LAYER;
import static io.gpuspan.tools.report.figures.Column.SITE;

import io.gpuspan.model.Layer;
import io.gpuspan.tools.report.figures.BoundedGroups;
import io.gpuspan.tools.report.figures.SourceLine;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.tables.Table.Row;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One row for each way in which a call failed. */
public final class ErrorTable implements TableBuilder {
  private final BoundedGroups<Key, Timing> failures = new BoundedGroups<>(Timing::new);

  private record Key(Layer layer, String name, String error, @Nullable SourceLine site) {}

  @Override
  public Set<Layer> layers() {
    return Set.of(Layer.JAVA, Layer.API, Layer.DEVICE, Layer.DRIVER);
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
        List.of(CALL, LAYER, ERROR, SITE, COUNT),
        failures.entries().stream().map(entry -> entry.getValue().fill(row(entry.getKey()))));
  }

  private static Row row(Key key) {
    return new Row()
        .with(CALL, key.name())
        .with(LAYER, key.layer().label())
        .with(ERROR, key.error())
        .with(SITE, key.site());
  }
}
