package io.gpuspan.tools.report;

import static java.util.stream.Collectors.joining;

import io.gpuspan.model.Layer;
import io.gpuspan.model.Units;
import io.gpuspan.tools.report.figures.Column;
import io.gpuspan.tools.report.figures.Figures;
import io.gpuspan.tools.report.figures.KernelNames;
import io.gpuspan.tools.report.figures.SourceLine;
import io.gpuspan.tools.report.figures.Sums;
import io.gpuspan.tools.report.findings.Finding;
import io.gpuspan.tools.report.tables.Table;
import io.gpuspan.tools.report.tables.Table.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The few sentences that a report begins with: where the time went, and what to change. */
final class Lead {
  static final List<String> OF_EMPTY_WINDOW =
      List.of("The window of --since and --until is empty: no GPU work in the input began in it.");

  private static final int MOST_NAMED = 3;

  private Lead() {}

  static List<String> of(List<Table> tables, List<Finding> findings) {
    List<String> lead = new ArrayList<>();
    List<Row> kernels = rows(tables, "kernels").filter(Lead::isOfDevice).toList();
    List<Row> copies = rows(tables, "copies").filter(Lead::isOfDevice).toList();
    long allNs = Sums.plus(sum(kernels, Column.TOTAL), sum(copies, Column.TOTAL));
    if (allNs > 0 && allNs != Sums.TOO_LARGE) {
      // A log may be of kernels or copies alone, so nothing is said of what it lacks.
      lead.add(
          Stream.concat(describe(kernels, "launch", "launches"), describe(copies, "copy", "copies"))
              .collect(joining(" and ", "On the device, ", ".")));
      addLargest("By kernel: ", kernels, Column.TOTAL, allNs, Lead::kernel, lead);
    }
    List<Row> requests =
        rows(tables, "requests").filter(row -> row.get(Column.DEVICE_SHARE) != null).toList();
    addLargest(
        "By request: ",
        requests,
        Column.DEVICE_TIME,
        sum(requests, Column.DEVICE_TIME),
        row -> String.valueOf(row.get(Column.REQUEST)),
        lead);
    if (!findings.isEmpty()) {
      Finding first = findings.get(0);
      SourceLine site = first.site();
      lead.add("To change first, by finding 1%s: %s".formatted(at(site), first.advice()));
    }
    return lead;
  }

  private static Stream<Row> rows(List<Table> tables, String key) {
    return tables.stream().filter(table -> table.key().equals(key)).flatMap(t -> t.rows().stream());
  }

  private static boolean isOfDevice(Row row) {
    return Layer.DEVICE.label().equals(row.get(Column.MEASURED_ON));
  }

  private static long sum(List<Row> rows, Column column) {
    return rows.stream().map(row -> row.number(column)).reduce(0L, Sums::plus);
  }

  private static Stream<String> describe(List<Row> rows, String one, String many) {
    if (rows.isEmpty()) {
      return Stream.of();
    }
    return Stream.of(
        "%s took %s%s"
            .formatted(
                Units.count(sum(rows, Column.COUNT), one, many),
                sum(rows, Column.MARGIN) > 0 ? "about " : "",
                Units.time(sum(rows, Column.TOTAL))));
  }

  private static String kernel(Row row) {
    return KernelNames.shorten(String.valueOf(row.get(Column.KERNEL)))
        + at(row.get(Column.SITE) instanceof SourceLine site ? site : null);
  }

  private static String at(@Nullable SourceLine site) {
    return site == null ? "" : " at " + site.location();
  }

  private static void addLargest(
      String label,
      List<Row> rows,
      Column time,
      long allNs,
      Function<Row, String> name,
      List<String> lead) {
    String largest =
        rows.stream()
            .limit(MOST_NAMED)
            .filter(row -> row.number(time) > allNs / 100)
            .map(
                row ->
                    name.apply(row)
                        + " "
                        + Figures.share((double) row.number(time) / (double) allNs))
            .collect(joining(", "));
    if (!largest.isEmpty()) {
      lead.add(label + largest + ".");
    }
  }
}
