package io.gpuspan.tools.report.tables;

import static io.gpuspan.tools.report.figures.Column.CALL;
import static io.gpuspan.tools.report.figures.Column.COUNT;
import static io.gpuspan.tools.report.figures.Column.ERROR;
import static io.gpuspan.tools.report.figures.Column.LAYER;
import static io.gpuspan.tools.report.figures.Column.SITE;

import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.tools.report.figures.BoundedGroups;
import io.gpuspan.tools.report.figures.SourceLine;
import io.gpuspan.tools.report.metrics.RunMetrics;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.spans.Sees;
import io.gpuspan.tools.report.tables.Table.Row;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One row for each way in which a call failed. */
@Sees({Layer.JAVA, Layer.API, Layer.DEVICE, Layer.DRIVER})
public final class ErrorTable implements TableBuilder {
  private final RunMetrics metrics;
  private final BoundedGroups<Key, Timing> failures = new BoundedGroups<>(Timing::new);

  private record Key(Layer layer, String name, String error, @Nullable SourceLine site) {}

  public ErrorTable(RunMetrics metrics) {
    this.metrics = metrics;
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
    List<Row> rows = new ArrayList<>();
    failures.entries().forEach(entry -> rows.add(entry.getValue().fill(row(entry.getKey()))));
    Map<Object, Long> withSpans = new HashMap<>();
    for (Row row : rows) {
      withSpans.merge(Arrays.asList(row.get(ERROR), row.get(LAYER)), row.number(COUNT), Long::sum);
    }
    metrics
        .by(RunMetrics.ERRORS, Keys.ERROR_TYPE)
        .forEach(
            (error, all) -> {
              // A failure has a span on each layer that it passed through.
              if (Arrays.stream(Layer.values())
                  .allMatch(
                      layer ->
                          withSpans.getOrDefault(List.of(error, layer.label()), 0L) < all.sum())) {
                rows.add(
                    new Row()
                        .with(CALL, "all, by the metrics")
                        .with(ERROR, error)
                        .with(COUNT, all.sum()));
              }
            });
    return Table.of("errors", "Failures", List.of(CALL, LAYER, ERROR, SITE, COUNT), rows.stream());
  }

  private static Row row(Key key) {
    return new Row()
        .with(CALL, key.name())
        .with(LAYER, key.layer().label())
        .with(ERROR, key.error())
        .with(SITE, key.site());
  }
}
