package io.gpuspan.tools.compare;

import com.fasterxml.jackson.core.JsonGenerator;
import io.gpuspan.model.Units;
import io.gpuspan.tools.report.JsonReport;
import io.gpuspan.tools.report.TextLayout;
import io.gpuspan.tools.report.figures.Column;
import io.gpuspan.tools.report.figures.Figures;
import io.gpuspan.tools.report.figures.Sums;
import io.gpuspan.tools.report.tables.Table;
import io.gpuspan.tools.report.tables.Table.Row;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes a comparison for a terminal, or as JSON. Scripts depend on the JSON's field names. */
public final class ComparisonWriter {
  private static final List<Column> FIGURES =
      List.of(
          Column.VERDICT,
          Column.EFFECT,
          Column.CHANGE,
          Column.TIME_BEFORE,
          Column.TIME_AFTER,
          Column.COUNT_BEFORE,
          Column.COUNT_AFTER,
          Column.TOTAL_BEFORE,
          Column.TOTAL_AFTER,
          Column.P99_BEFORE,
          Column.P99_AFTER,
          Column.MOSTLY_IN);

  private static final int OTHERS_SHOWN = 3;

  private ComparisonWriter() {}

  private static Table table(Comparison.Section section, long rows) {
    return Table.inOrder(
        section.key(),
        section.title(),
        Stream.concat(section.names().stream(), FIGURES.stream()).toList(),
        section.changes().stream().limit(rows).map(Change::cells).toList());
  }

  /**
   * Shows what changed, then the largest other differences: {@code top} rows of a table at most.
   */
  public static String text(Comparison comparison, @Nullable Threshold threshold, int top) {
    TextLayout out = new TextLayout(top);
    out.addLine("Before: " + describe(comparison.before, comparison.olds));
    out.addLine("After:  " + describe(comparison.after, comparison.news));
    comparison.notes.forEach(note -> out.addProse("Note: ", note));
    List<String> same = new ArrayList<>();
    List<String> unsure = new ArrayList<>();
    boolean hasChanges = false;
    for (Comparison.Section section : comparison.sections) {
      long changes =
          section.changes().stream().filter(change -> change.verdict().isChange()).count();
      hasChanges |= changes > 0;
      Table table = table(section, Math.max(changes, Math.min(top, changes + OTHERS_SHOWN)));
      if (!table.rows().isEmpty()) {
        out.addTable(table, ComparisonWriter::isWorthShowing);
      }
      count(section, Verdict.NOISE, same);
      count(section, Verdict.UNSURE, unsure);
    }
    out.addLine("");
    if (!hasChanges) {
      out.addLine("No change is proven.");
    } else if (comparison.deviceChange != null && comparison.deviceChange != 0) {
      out.addLine(
          "These changes come to "
              + Figures.shareChange(comparison.deviceChange)
              + " of the time on the device.");
    }
    if (!same.isEmpty()) {
      out.addProse("Within noise: ", String.join(", ", same) + ".");
    }
    if (!unsure.isEmpty()) {
      out.addProse("Different, but not proven: ", String.join(", ", unsure) + ".");
    }
    if (threshold != null) {
      addResult(threshold, top, out);
    }
    return out.toString();
  }

  private static String describe(Run run, Source source) {
    long launches = source.kernels.values().stream().map(Measure::count).reduce(0L, Sums::plus);
    long ns = source.kernels.values().stream().map(Measure::totalNs).reduce(0L, Sums::plus);
    return launches == 0
        ? run.name
        : "%s (%s in %s, by its %s)"
            .formatted(
                run.name,
                Units.time(ns),
                Units.count(launches, "launch", "launches"),
                source.kind.label());
  }

  private static void count(Comparison.Section section, Verdict verdict, List<String> counts) {
    long count = section.changes().stream().filter(change -> change.verdict() == verdict).count();
    if (count > 0) {
      counts.add(Units.count(count, section.one(), section.many()));
    }
  }

  private static boolean isWorthShowing(Column column, List<Row> rows) {
    return switch (column) {
      case TOTAL_BEFORE, TOTAL_AFTER -> rows.stream().anyMatch(ComparisonWriter::hasOnlyTotals);
      case SERVICE -> rows.stream().map(row -> row.get(column)).distinct().count() > 1;
      default -> true;
    };
  }

  private static boolean hasOnlyTotals(Row row) {
    return row.get(Column.COUNT_BEFORE) == null && row.get(Column.COUNT_AFTER) == null;
  }

  private static void addResult(Threshold threshold, int top, TextLayout out) {
    String limit = Figures.share(threshold.share());
    out.addLine("");
    if (!threshold.regressions().isEmpty()) {
      addList("Failed at a threshold of " + limit + ":", threshold.regressions(), top, out);
    } else if (threshold.obstacle() == null && threshold.doubts().isEmpty()) {
      out.addLine("Passed: nothing is more than " + limit + " slower, beyond noise.");
    }
    if (!threshold.doubts().isEmpty()) {
      addList("In doubt, over " + limit + " but not proven:", threshold.doubts(), top, out);
    }
  }

  private static void addList(String title, List<String> sentences, int top, TextLayout out) {
    out.addLine(title);
    sentences.stream().limit(top).forEach(sentence -> out.addProse("  - ", sentence));
    out.addRemainder(sentences.size());
  }

  /** Writes one indented document with every row, and leaves the writer open. */
  public static void json(Comparison comparison, @Nullable Threshold threshold, Writer out)
      throws IOException {
    try (JsonGenerator json = JsonReport.generator(out)) {
      json.writeStartObject();
      json.writeStringField("before", comparison.before.name);
      json.writeStringField("after", comparison.after.name);
      json.writeStringField("source_before", comparison.olds.kind.label());
      json.writeStringField("source_after", comparison.news.kind.label());
      JsonReport.writeTexts("notes", comparison.notes, json);
      if (!Double.isNaN(comparison.scale)) {
        json.writeNumberField("length_ratio", comparison.scale);
      }
      if (comparison.deviceChange != null) {
        json.writeNumberField("device_change", comparison.deviceChange);
      }
      JsonReport.writeTables(
          comparison.sections.stream().map(section -> table(section, Long.MAX_VALUE)).toList(),
          json);
      if (threshold != null) {
        JsonReport.writeTexts("regressions", threshold.regressions(), json);
        JsonReport.writeTexts("doubts", threshold.doubts(), json);
      }
      json.writeEndObject();
      json.writeRaw(System.lineSeparator());
    }
  }
}
