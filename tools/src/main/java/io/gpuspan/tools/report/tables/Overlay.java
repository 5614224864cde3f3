package io.gpuspan.tools.report.tables;

import static io.gpuspan.tools.report.figures.Column.BANDWIDTH;
import static io.gpuspan.tools.report.figures.Column.BYTES;
import static io.gpuspan.tools.report.figures.Column.COPY_TIME;
import static io.gpuspan.tools.report.figures.Column.COUNT;
import static io.gpuspan.tools.report.figures.Column.COUNTERS;
import static io.gpuspan.tools.report.figures.Column.KERNEL_TIME;
import static io.gpuspan.tools.report.figures.Column.MARGIN;
import static io.gpuspan.tools.report.figures.Column.MAX;
import static io.gpuspan.tools.report.figures.Column.MEAN;
import static io.gpuspan.tools.report.figures.Column.MEASURED_ON;
import static io.gpuspan.tools.report.figures.Column.OWN_KERNEL_TIME;
import static io.gpuspan.tools.report.figures.Column.OWN_LAUNCHES;
import static io.gpuspan.tools.report.figures.Column.P50;
import static io.gpuspan.tools.report.figures.Column.P99;
import static io.gpuspan.tools.report.figures.Column.QUEUE_WAIT;
import static io.gpuspan.tools.report.figures.Column.TOTAL;
import static io.gpuspan.tools.report.figures.Column.WITH_SPANS;

import io.gpuspan.model.Layer;
import io.gpuspan.tools.report.figures.BoundedGroups;
import io.gpuspan.tools.report.tables.Table.Row;
import io.gpuspan.tools.report.totals.AllWork;
import io.gpuspan.tools.report.totals.Total;
import io.gpuspan.tools.report.totals.Totals;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A table's rows, made from its spans. If those are only a sample, each row loses its sums, and
 * gets the true ones where there are any.
 */
final class Overlay<K> {
  private final Map<K, Row> rows = new LinkedHashMap<>();
  private final AllWork allWork;
  private final Function<K, Row> naming;

  /** {@code naming} makes a row that has only the cells which say what it is about. */
  <V> Overlay(
      AllWork allWork,
      BoundedGroups<K, V> spans,
      Function<K, Row> naming,
      BiConsumer<V, Row> fill) {
    this.allWork = allWork;
    this.naming = naming;
    for (Map.Entry<K, V> entry : spans.entries()) {
      Row row = row(entry.getKey());
      fill.accept(entry.getValue(), row);
      if (!allWork.spansAreAll()) {
        row.with(WITH_SPANS, row.get(COUNT))
            .without(COUNT, TOTAL, KERNEL_TIME, COPY_TIME, BYTES, COUNTERS)
            .without(OWN_LAUNCHES, OWN_KERNEL_TIME);
      }
    }
  }

  private Row row(K key) {
    return rows.computeIfAbsent(key, naming);
  }

  <V> Overlay<K> add(Function<Totals, Map<K, V>> from, BiConsumer<V, Row> fill) {
    Totals totals = allWork.totals();
    if (totals != null) {
      from.apply(totals).forEach((key, total) -> fill.accept(total, row(key)));
    }
    return this;
  }

  Stream<Row> rows() {
    return rows.values().stream();
  }

  static void fillCalls(Total calls, Row row) {
    row.with(COUNT, calls.count()).with(WITH_SPANS, row.number(WITH_SPANS));
    if (calls.ns() > 0) {
      row.with(TOTAL, calls.ns())
          .with(MEAN, calls.ns() / Math.max(1, calls.count()))
          .with(MAX, calls.maxNs());
    }
  }

  static void fillCommands(Total commands, Row row) {
    if (commands.hasTime() && !Layer.DEVICE.label().equals(row.get(MEASURED_ON))) {
      row.without(WITH_SPANS, P50, P99, MAX, BANDWIDTH).with(MEASURED_ON, Layer.DEVICE.label());
    }
    fillCalls(commands, row);
    row.with(MARGIN, commands.marginNs())
        .with(P50, commands.percentile(50))
        .with(P99, commands.percentile(99))
        .with(QUEUE_WAIT, commands.meanWaitNs())
        .with(BYTES, commands.bytes() > 0 ? commands.bytes() : null);
  }
}
