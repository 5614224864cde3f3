package io.gpuspan.e2e.incident;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Metrics;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Spans;
import io.gpuspan.e2e.incident.Findings.Finding;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Leaks and failed allocations on PoCL, in the exported file and in the flight recorder. */
class MemoryIT {
  private static final Tags LINES = new Tags(MemoryApp.class);

  private static Jvm app(Jdk jdk, String sample, Object... steps) {
    return Jvm.app(jdk, MemoryApp.class, steps)
        .option("sample", sample)
        .option("recorder", "flight");
  }

  private static List<Findings> reports(Result result) {
    return List.of(Findings.in(result.spansFile()), Findings.in(result.folder().resolve("flight")));
  }

  @ParameterizedTest
  @CsvSource({"JDK17, off", "JDK25, auto"})
  void onlyTheLineThatKeepsGrowingIsALeak(Jdk jdk, String sample) {
    Result result = app(jdk, sample, "memory").run().assertSuccess();

    for (Findings report : reports(result)) {
      Finding leak = report.only("memory_leak");
      assertThat(leak.line()).isEqualTo(LINES.line("leak"));
      assertThat(leak.evidence()).contains("1.25 MiB in 40 allocations", "of 400 made there");
      assertThat(report.all("object_leak")).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource({"JDK17, off", "JDK25, auto"})
  void theMetricsHaveThatLineAndThePeak(Jdk jdk, String sample) {
    Result result = app(jdk, sample, "memory").withMetrics().run().assertSuccess();

    Metrics growing = result.metrics().named("gpu.memory.growing");
    assertThat(growing.with("code.line.number", LINES.line("leak")).total()).isEqualTo(40 << 15);
    assertThat(growing.points()).hasSize(1);
    long live = result.metrics().named("gpu.memory.usage").total();
    assertThat(live).isEqualTo(result.metrics().named("gpu.memory.allocated").total());
    assertThat(result.metrics().named("gpu.memory.peak").total()).isGreaterThan(live + (400 << 10));
  }

  @Test
  void loadingAModelIsNoLeakButASmallOneAmongLargeBuffersIs() {
    for (Findings report : reports(app(Jdk.JDK17, "auto", "model").run().assertSuccess())) {
      assertThat(report.all("memory_leak")).isEmpty();
    }
    for (Findings report : reports(app(Jdk.JDK17, "off", "helper").run().assertSuccess())) {
      assertThat(report.only("memory_leak").line()).isEqualTo(LINES.line("helper"));
    }
  }

  @Test
  void releasingARetainedBufferFreesNoBytes() {
    Spans frees =
        app(Jdk.JDK17, "auto", "memory")
            .run()
            .assertSuccess()
            .spans()
            .layer("api")
            .operation("free");

    assertThat(
            frees.where(one -> one.parent().number("code.line.number") == LINES.line("retained")))
        .hasSize(400)
        .allMatch(free -> free.number("gpu.memory.bytes") == null);
    assertThat(frees.where(one -> one.parent().number("code.line.number") == LINES.line("freed")))
        .hasSize(400)
        .allMatch(free -> free.number("gpu.memory.bytes") == 256 << 10);
  }

  @Test
  void eachKindOfObjectCanLeak() {
    long queue = new Tags(Kernels.class).line("queue");
    for (Findings report : reports(app(Jdk.JDK17, "off", "objects").run().assertSuccess())) {
      assertThat(report.all("object_leak"))
          .map(leak -> leak.line() + " " + leak.evidence().replaceFirst(" from .*", ""))
          .containsExactlyInAnyOrder(
              LINES.line("event") + " 100 events",
              LINES.line("kernel") + " 100 kernels",
              LINES.line("program") + " 100 programs",
              queue + " 100 queues");
    }
  }

  @Test
  void aCacheIsSuspectedWhileItFillsAndClearedOnceItStops() {
    Jvm jvm = app(Jdk.JDK17, "off", "warm");
    try (Child child = jvm.start()) {
      child.awaitThat("it is reported", () -> !child.spans().named("GPU memory held").isEmpty());
      assertThat(Findings.in(jvm.folder().resolve("spans.jsonl")).only("memory_leak").line())
          .isEqualTo(LINES.line("warming"));
      assertThat(Jvm.command(Jdk.JDK17, "status", child.pid()).run().stdout())
          .containsPattern(LINES.at("warming") + " +clCreateBuffer +main +growing");
      child.send("");
      for (Findings report : reports(child.await().assertSuccess())) {
        assertThat(report.all("memory_leak")).isEmpty();
      }
    }
  }

  @Test
  void aFailedAllocationNamesWhoHeldTheMemoryAtThatMoment() {
    for (Findings report : reports(app(Jdk.JDK17, "off", "full").run().assertSuccess())) {
      Finding failure = report.only("allocation_failed");
      assertThat(failure.line()).isEqualTo(LINES.line("oversize"));
      assertThat(failure.evidence())
          .contains(
              "16.0 TiB",
              "192 MiB in 6 allocations from " + LINES.at("hoard") + ", by thread hoarder");
    }
  }

  @Test
  void aLeakIsFoundAfterAHalt() {
    Result result = app(Jdk.JDK17, "off", "memory", "halt").run().assertExit(9);

    Findings report = Findings.in(result.folder().resolve("flight"));
    assertThat(report.only("memory_leak").line()).isEqualTo(LINES.line("leak"));
    assertThat(report.rows("memory").get(0).get("live_bytes").getAsLong()).isEqualTo(6400 << 10);
  }
}
