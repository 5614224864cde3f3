package io.gpuspan.tools.report;

import static io.gpuspan.tools.report.Trace.MS;
import static io.gpuspan.tools.report.Trace.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.tools.report.figures.Column;
import io.gpuspan.tools.report.tables.Table.Row;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MetricsTest {
  private static Trace sampled() {
    return new Trace().sample("ratio:0.1").repeat(10, t -> t.launch(1, "blur", MS));
  }

  private static List<Object> figures(Row kernel) {
    return Stream.of(
            Column.KERNEL, Column.COUNT, Column.WITH_SPANS, Column.TOTAL, Column.P50, Column.MAX)
        .map(kernel::get)
        .toList();
  }

  @Test
  void theLastExportGivesTheTotalsAndTheSpansThePercentiles() {
    Trace trace =
        sampled()
            .kernelMetric("blur", 40, 2 * MS, false)
            .kernelMetric("blur", 100, 2 * MS, false)
            .kernelMetric("rare", 1, MS, false);
    Report report = Trace.report(trace);
    assertThat(rows(report, "kernels"))
        .map(MetricsTest::figures)
        .containsExactly(
            List.of("blur", 100L, 10L, 200 * MS, MS, 2 * MS),
            Arrays.asList("rare", 1L, 0L, MS, null, MS));
    assertThat(rows(report, "devices"))
        .singleElement()
        .extracting(row -> row.get(Column.KERNEL_TIME))
        .isEqualTo(201 * MS);
    assertThat(rows(report, "totals").get(0).get(Column.LAUNCHES)).isEqualTo(101L);
    assertThat(report.processes()).hasSize(1);
  }

  @Test
  void deltasAndProcessesAddUp() {
    Report report =
        Trace.report(
            sampled().kernelMetric("blur", 40, MS, true).kernelMetric("blur", 60, MS, true),
            sampled().kernelMetric("blur", 50, MS, false));
    assertThat(figures(rows(report, "kernels").get(0)))
        .containsExactly("blur", 150L, 20L, 150 * MS, MS, MS);
  }

  @Test
  void anExportThatIsBehindTheSpansIsIgnored() {
    Report report = Trace.report(sampled().kernelMetric("blur", 4, MS, false));
    assertThat(figures(rows(report, "kernels").get(0)))
        .containsExactly("blur", null, 10L, null, MS, MS);
  }

  @Test
  void theMetricsOfOneProcessDoNotStandForTwo() {
    Report report = Trace.report(sampled().kernelMetric("blur", 100, MS, false), sampled());
    assertThat(rows(report, "kernels").get(0).get(Column.COUNT)).isNull();
    assertThat(report.notes())
        .anyMatch(note -> note.contains("app (pid 2) has no profile or metrics"));
  }
}
