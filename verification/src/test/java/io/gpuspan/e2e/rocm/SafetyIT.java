package io.gpuspan.e2e.rocm;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import io.gpuspan.e2e.Spans;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What is lost, and what is said, when things are not as they should be. */
class SafetyIT {
  private static final String TOOL_LOADED = "the user's tool is loaded";

  @ParameterizedTest
  @MethodSource(Rocm.TESTED)
  void anExitWithWorkOutstandingIsClean(Rocm rocm) {
    Result result =
        rocm.app(ExitApp.class, 200)
            .withMetrics()
            .env("KFD_STANDIN_KERNEL_US", 20_000)
            .run()
            .assertExit(7);

    // Debian's ROCm 7 gives this warning without the agent too.
    assertThat(result.stderr().lines())
        .allMatch(
            line ->
                line.startsWith("gpuspan: ") || line.contains("leak detected by SharedSignalPool"));
    Spans spans = result.spans().assertContract();
    assertThat(spans.layer("api").operation("launch")).hasSize(201);
    long dropped = result.metrics().named("gpuspan.dropped").with("reason", "unfinished").total();
    assertThat(spans.layer("device")).isNotEmpty().hasSize(201 - (int) dropped);
  }

  @ParameterizedTest
  @MethodSource(Rocm.TESTED)
  void theUsersOwnToolStillLoads(Rocm rocm) {
    Result result =
        rocm.app(ExitApp.class, 0)
            .env("HSA_TOOLS_LIB", Rocm.BUILT.resolve("libidle-tool.so"))
            .run()
            .assertExit(7);

    assertThat(result.stdout()).contains(TOOL_LOADED);
    assertThat(result.notices()).isEmpty();
    assertThat(result.spans().layer("device").names()).containsExactly("thread0");
  }

  @ParameterizedTest
  @MethodSource(Rocm.TESTED)
  void anotherProfilerCostsOnlyTheHsaLayer(Rocm rocm) {
    Result result =
        rocm.app(ExitApp.class, 0)
            .env("HSA_TOOLS_LIB", Rocm.BUILT.resolve("libprofiler.so"))
            .run()
            .assertExit(7);

    assertThat(result.stdout()).contains(TOOL_LOADED);
    assertThat(result.notices())
        .singleElement()
        .asString()
        .contains("another profiler is attached", "libprofiler.so");
    Spans spans = result.spans().assertContract();
    assertThat(spans.layer("device")).isEmpty();
    assertThat(spans.layer("api").operation("launch").single().text("gpu.kernel.name"))
        .isEqualTo("thread0");
    assertThat(spans.names()).contains("AMDKFD_IOC_CREATE_QUEUE");
  }

  @Test
  void aRuntimeThatAConstructorStartedCostsOnlyTheHsaLayer() {
    Rocm rocm = Rocm.newest();
    Result result =
        rocm.app(OwnLibraryApp.class, rocm.ownLibrary(), "hip")
            .env("OWN_STARTS_EARLY", 1)
            .run()
            .assertSuccess();

    assertThat(result.notices()).singleElement().asString().contains("it loaded no tools");
    assertThat(result.spans().assertContract().names()).contains("hipLaunchKernel");
  }

  @Test
  void aForbiddenNodeIsAnErrorAndOneLineOfAdvice() {
    Result result =
        Rocm.newest().app(ExitApp.class, 0).env("KFD_STANDIN_DENY", "/dev/kfd").run().assertExit(1);

    assertThat(result.notices())
        .singleElement()
        .asString()
        .contains("no permission to open /dev/kfd", "sudo ");
    Span open = result.spans().named("open").with("gpu.device.node", "/dev/kfd").get(0);
    assertThat(open.failed()).isTrue();
    assertThat(open.text("error.type")).isEqualTo("EACCES");
  }

  @Test
  void theDeviceLayerDoesNotNeedTheDriverLayer() {
    Result result =
        Rocm.V5_2_3.app(ExitApp.class, 0).option("layers", "api+device").run().assertExit(7);

    assertThat(result.notices()).isEmpty();
    assertThat(result.spans().layer("device").names()).containsExactly("thread0");
    assertThat(result.spans().layer("driver")).isEmpty();
  }
}
