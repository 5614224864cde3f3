package io.gpuspan.e2e.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import io.gpuspan.demo.Saxpy;
import io.gpuspan.demo.Transpose;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.ReportJson;
import io.gpuspan.e2e.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** With the default options, a report is of all the work, however little of it has spans. */
class AllWorkIT {
  private static Result phases;

  private static Result run(String program) {
    Jvm jvm = Jvm.app(Jdk.JDK17, LongRuns.class, program).withOpenTelemetry();
    return jvm.env("POCL_DEVICES", "basic").run().assertSuccess();
  }

  @BeforeAll
  static void runThePhases() {
    phases = run("phases");
  }

  @Test
  void theRealWorkRanksAboveTheSetUpThatHasTheSpans() {
    ReportJson report = ReportJson.of(phases.spansFile());
    assertThat(report.cells("kernels", "name", "count"))
        .containsExactly("solve " + LongRuns.LAUNCHES, "prepare " + LongRuns.UPLOADS);
    assertThat(report.cells("copies", "count", "bytes"))
        .containsExactly(LongRuns.UPLOADS + " " + (long) LongRuns.UPLOADS * LongRuns.UPLOAD_BYTES);
    assertThat(report.cells("call_sites", "name", "count"))
        .contains("CL.clFinish " + (LongRuns.LAUNCHES + LongRuns.UPLOADS));
    assertThat(report.cells("findings", "id")).doesNotContain("copies_dominate");
    assertThat(report.json().get("summary").toString())
        .contains("By kernel: solve at LongRuns.java:");

    // A launch that loses its processor takes a hundred times as long, and few of those are timed.
    JsonObject solve = report.rows("kernels").get(0);
    assertThat(solve.get("with_spans").getAsLong()).isLessThan(LongRuns.LAUNCHES / 10);
    double measured = Long.parseLong(phases.stdout().lines().toList().get(1));
    double margin = 2 * solve.get("margin_ns").getAsDouble();
    assertThat(solve.get("total_ns").getAsDouble())
        .isBetween(0.7 * measured - margin, 1.1 * measured + margin);
  }

  @Test
  void aWindowHasOnlyItsOwnWork() {
    String between = phases.stdout().lines().toList().get(0);
    assertThat(
            ReportJson.of("--since", between, phases.spansFile()).cells("kernels", "name", "count"))
        .containsExactly("solve " + LongRuns.LAUNCHES);
    assertThat(
            ReportJson.of("--until", between, phases.spansFile()).cells("kernels", "name", "count"))
        .containsExactly("prepare " + LongRuns.UPLOADS);
  }

  @Test
  void aFolderWithOverlappingCopiesCountsEachIntervalOnce() throws IOException {
    Path folder = Folders.fresh("copies");
    Path copy = folder.resolve("converted.jsonl");
    Jvm.command(Jdk.JDK17, "convert", phases.spansFile(), "--to", "otlp", "-o", copy)
        .run()
        .assertSuccess();
    List<String> expected = ReportJson.of(phases.spansFile()).cells("kernels", "count", "total_ns");
    assertThat(ReportJson.of(copy).cells("kernels", "count", "total_ns")).isEqualTo(expected);
    Files.copy(phases.spansFile(), folder.resolve("own.jsonl"));
    assertThat(ReportJson.of(folder).cells("kernels", "count", "total_ns")).isEqualTo(expected);
  }

  @Test
  void withoutItsProfileASampleGivesNoTotalAndNoVerdict() throws IOException {
    Path file = Folders.fresh("spans-alone").resolve("spans.jsonl");
    List<String> lines = Files.readAllLines(phases.spansFile());
    Files.write(file, lines.stream().filter(line -> line.startsWith("{\"resourceSpans")).toList());
    ReportJson report = ReportJson.of(file);
    assertThat(report.rows("kernels"))
        .hasSize(2)
        .allMatch(row -> row.has("with_spans") && !row.has("count") && !row.has("total_ns"));
    assertThat(report.cells("findings", "id")).doesNotContain("copies_dominate", "tiny_launches");
  }

  @Test
  void requestsBeyondTheSummariesCountAndTheDropsAreNamed() {
    Result flood = run("flood");
    ReportJson report = ReportJson.of(flood.spansFile());
    assertThat(report.cells("totals", "name", "launches"))
        .startsWith("all, by the profile " + LongRuns.REQUESTS);
    assertThat(report.cells("requests", "name", "launches"))
        .containsExactly("GET / " + LongRuns.REQUESTS);
    assertThat(flood.notices()).anyMatch(line -> line.contains("summary_limit"));
    assertThat(report.cells("dropped", "name")).contains("summary_limit");
    Result folded =
        Jvm.command(Jdk.JDK17, "convert", flood.spansFile(), "--to", "folded", "-o", "-").run();
    assertThat(folded.stdout()).contains("LongRuns.flood;").doesNotContain("io.opentelemetry");
  }

  @Test
  void aLoopThatPacesItselfIsNotStarved() {
    assertThat(ReportJson.of(run("paced").spansFile()).cells("findings", "id"))
        .doesNotContain("device_idle");
  }

  @Test
  void failuresBeyondTheirSpansCount() {
    assertThat(ReportJson.of(run("failing").spansFile()).cells("errors", "name", "error", "count"))
        .containsExactlyInAnyOrder(
            "CL.clSetKernelArg CL_INVALID_ARG_INDEX " + LongRuns.FAILURES,
            "clSetKernelArg CL_INVALID_ARG_INDEX " + LongRuns.FAILURES);
  }

  @ParameterizedTest
  @CsvSource({"starved, running, decode", "blocked, blocked, fetch"})
  void anIdleDeviceIsExplainedByWhatTheThreadDid(String program, String state, String method)
      throws IOException {
    List<JsonObject> findings = ReportJson.of(run(program).spansFile()).rows("findings");
    JsonObject idle = findings.get(0);
    assertThat(idle.get("id").getAsString()).isEqualTo("device_idle");
    assertThat(idle.get("evidence").getAsString())
        .contains("was " + state + " in " + LongRuns.class.getName() + "." + method + "(");
    List<String> source =
        Files.readAllLines(Path.of("src/test/java/io/gpuspan/e2e/report/LongRuns.java"));
    assertThat(source.get(idle.getAsJsonObject("site").get("line").getAsInt() - 1))
        .contains("clEnqueueWriteBuffer");
  }

  @ParameterizedTest
  @CsvSource({"scalars, tiny_copies", "shapes, slow_first_run", "ignored, failed_call"})
  void aTroubleIsOneFindingAtItsLine(String program, String id) throws IOException {
    Jvm jvm = Jvm.app(Jdk.JDK17, LongRuns.class, program).withOpenTelemetry();
    Result run = jvm.env("POCL_DEVICES", "basic").env("POCL_KERNEL_CACHE", 0).run().assertSuccess();
    ReportJson report = ReportJson.of(run.spansFile());
    List<String> ids = report.cells("findings", "id");
    assertThat(ids).containsOnlyOnce(id).doesNotContain("copies_dominate");
    JsonObject first = report.rows("findings").get(ids.indexOf(id));
    assertThat(first.get("evidence").getAsString()).doesNotContain("_OTHER");
    List<String> source =
        Files.readAllLines(Path.of("src/test/java/io/gpuspan/e2e/report/LongRuns.java"));
    assertThat(source.get(first.getAsJsonObject("site").get("line").getAsInt() - 1))
        .endsWith("@" + program);
  }

  @Test
  void withoutJavaSpansALineHasTheRuntimesCalls() {
    Jvm jvm =
        Jvm.app(Jdk.JDK17, Saxpy.class).option("layers", "api+device").option("sample", "off");
    assertThat(
            ReportJson.of(jvm.run().assertSuccess().spansFile())
                .cells("call_sites", "name", "count"))
        .contains("clEnqueueNDRangeKernel 1");
  }

  @ParameterizedTest
  @ValueSource(classes = {Saxpy.class, Transpose.class})
  void theProfileCountsWhatTheSpansShow(Class<?> demo) {
    ReportJson.assertProfileAgreesWithSpans(() -> Jvm.app(Jdk.JDK17, demo));
  }
}
