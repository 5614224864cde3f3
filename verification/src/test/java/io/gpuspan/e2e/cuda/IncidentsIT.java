package io.gpuspan.e2e.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Metrics;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Spans;
import io.gpuspan.e2e.incident.Findings;
import io.gpuspan.e2e.incident.Findings.Finding;
import io.gpuspan.e2e.incident.Tags;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Incidents in the real JCuda, on the test double of the driver, with CUPTI and without. */
class IncidentsIT {
  private static final Tags LINES = new Tags(TroubledApp.class);

  private static Jvm app(String trouble, boolean cupti) {
    return CudaDouble.beneath(Jvm.app(Jdk.JDK17, TroubledApp.class, trouble), 12)
        .option("sample", "off")
        .option("cupti", cupti);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aHangNamesItsLaunchAndItsWait(boolean cupti) {
    try (Child child = app("endless", cupti).option("stall", "1s").start()) {
      child.awaitThat(
          "it is exported",
          () -> !child.spans().with("code.line.number", LINES.line("launch")).isEmpty());
      Findings report = Findings.in(child.terminate().spansFile());

      assertThat(report.all("stalled"))
          .filteredOn(stall -> stall.line() == LINES.line("launch"))
          .singleElement()
          .extracting(Finding::evidence, InstanceOfAssertFactories.STRING)
          .contains("endless at " + LINES.at("launch"))
          .contains("cuCtxSynchronize at " + LINES.at("wait"));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aStickyErrorNamesTheLaunchesSinceTheLastGoodWait(boolean cupti) {
    Result result = app("faulty", cupti).run().assertSuccess();

    Finding error = Findings.in(result.spansFile()).only("asynchronous_error");
    assertThat(error.line()).isEqualTo(LINES.line("wait"));
    assertThat(error.evidence())
        .contains("CUDA_ERROR_ILLEGAL_ADDRESS, the first of 2")
        .contains("faulty at " + LINES.at("launch"))
        .doesNotContain(LINES.at("sound"));
  }

  @Test
  void cudaIsStillTracedAfterCuptiHasFailed() {
    Result result = app("fatal", true).option("sample", "auto").run().assertSuccess();
    Spans spans = result.spans().assertContract();

    assertThat(result.notices())
        .filteredOn(line -> line.contains("CUPTI"))
        .singleElement(InstanceOfAssertFactories.STRING)
        .contains("CUPTI has failed: CUPTI_ERROR_UNKNOWN, the double gave up");
    assertThat(spans.layer("api").with("gpuspan.unfinished", true).names())
        .containsExactly("cuLaunchKernel");
    Spans waits = spans.layer("java").with("code.line.number", LINES.line("wait"));
    assertThat(waits.single().children().names()).containsExactly("cuCtxSynchronize");
    assertThat(Findings.in(result.spansFile()).all("ended_in_flight")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void leaksAndTheirEndAreTracedToTheirLines(boolean cupti) {
    Result result = app("leak", cupti).run().assertSuccess();
    Findings report = Findings.in(result.spansFile());

    assertThat(report.only("memory_leak").line()).isEqualTo(LINES.line("leak"));
    assertThat(report.only("memory_leak").evidence()).contains("dropped the handles");
    assertThat(report.only("object_leak").line()).isEqualTo(LINES.line("event"));
    assertThat(report.only("allocation_failed").line()).isEqualTo(LINES.line("oversize"));
    assertThat(report.only("allocation_failed").evidence())
        .contains("4.00 MiB in 64 allocations from " + LINES.at("leak"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void leakedMemoryCountsForItsDevice(boolean cupti) {
    Result result = app("leak", cupti).withMetrics().run().assertSuccess();

    Metrics memory = result.metrics().named("gpu.memory.usage");
    assertThat(
            memory.with("gpu.device.index", 0L).with("gpu.device.name", "CUDA test double").total())
        .isEqualTo(4 << 20);
  }
}
