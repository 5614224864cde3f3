package io.gpuspan.tools.report.tables;

import io.gpuspan.tools.report.figures.Column;
import io.gpuspan.tools.report.figures.Sums;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rows of figures, the most costly first.
 *
 * @param key the table's name in JSON
 */
public record Table(String key, String title, List<Column> columns, List<Row> rows) {

  /** Sorts by the time or memory that a row stands for, then by count. */
  static Table of(String key, String title, List<Column> columns, Stream<Row> unsorted) {
    Comparator<Row> order =
        Comparator.comparingLong((Row row) -> row.number(Column.OWN_KERNEL_TIME))
            .thenComparingLong(row -> row.number(Column.DEVICE_TIME))
            .thenComparingLong(Row::timeCaused)
            .thenComparingLong(row -> row.number(Column.GPU_TIME))
            .thenComparingLong(row -> row.number(Column.LIVE))
            .thenComparingLong(row -> row.number(Column.COUNT))
            .thenComparingLong(row -> row.number(Column.WITH_SPANS));
    return inOrder(key, title, columns, unsorted.sorted(order.reversed()).toList());
  }

  /** Keeps the columns that some row fills. */
  public static Table inOrder(String key, String title, List<Column> columns, List<Row> rows) {
    List<Column> filled =
        columns.stream().filter(c -> rows.stream().anyMatch(row -> row.get(c) != null)).toList();
    return new Table(key, title, filled, rows);
  }

  /** The cells of one row. What was not measured has no cell. */
  public static final class Row {
    private final Map<Column, Object> cells = new LinkedHashMap<>();

    public Row with(Column column, @Nullable Object value) {
      if (value != null) {
        cells.put(column, value);
      }
      return this;
    }

    /** A call's own time, with that of the device work which it caused. */
    private long timeCaused() {
      long onDevice = Sums.plus(number(Column.KERNEL_TIME), number(Column.COPY_TIME));
      return Sums.plus(number(Column.TOTAL), get(Column.CALL) == null ? 0 : onDevice);
    }

    Row without(Column... columns) {
      cells.keySet().removeAll(List.of(columns));
      return this;
    }

    public @Nullable Object get(Column column) {
      return cells.get(column);
    }

    public long number(Column column) {
      return get(column) instanceof Long value ? value : 0;
    }
  }
}
