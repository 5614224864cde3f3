package io.gpuspan.tools.report.tables;

import io.gpuspan.model.Units;
import io.gpuspan.tools.report.figures.Column;
import io.gpuspan.tools.report.figures.Sums;
import io.gpuspan.tools.report.tables.Table.Row;
import io.gpuspan.tools.report.totals.AllWork;
import java.util.List;
import java.util.Map;

/** One row for each reason for which the agent lost spans. */
public final class DroppedTable implements TableBuilder {
  private final AllWork allWork;

  public DroppedTable(AllWork allWork) {
    this.allWork = allWork;
  }

  @Override
  public Table finish(List<String> notes) {
    Map<String, Long> dropped = allWork.dropped();
    if (!dropped.isEmpty()) {
      notes.add(
          "The agent dropped %s (%s). docs/troubleshooting.md explains each reason."
              .formatted(
                  Units.count(dropped.values().stream().reduce(0L, Sums::plus), "span", "spans"),
                  String.join(", ", dropped.keySet())));
    }
    return Table.of(
        "dropped",
        "Dropped spans",
        List.of(Column.REASON, Column.COUNT),
        dropped.entrySet().stream()
            .map(
                one ->
                    new Row()
                        .with(Column.REASON, one.getKey())
                        .with(Column.COUNT, one.getValue())));
  }
}
