package io.gpuspan.e2e.opencl;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Metrics;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Spans;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Intel's runtime for CPUs and a current PoCL, with the extensions that they have. */
class RuntimesIT {
  @ParameterizedTest
  @EnumSource(OpenClRuntime.class)
  void unifiedSharedMemoryIsTraced(OpenClRuntime runtime) {
    Result result = runWhole(runtime.app("unifiedMemory"));
    Spans spans = result.spans();

    assertThat(result.stdout()).contains("= 42");
    assertThat(spans.layer("api").operation("alloc").names())
        .containsExactly("clHostMemAllocINTEL", "clDeviceMemAllocINTEL", "clDeviceMemAllocINTEL");
    assertThat(spans.named("clMemBlockingFreeINTEL").with("gpu.memory.bytes", 1024L)).hasSize(2);
    Spans copies = spans.layer("device").operation("copy").with("gpu.copy.bytes", 1024L);
    assertThat(copies)
        .extracting(copy -> copy.text("gpu.copy.direction"))
        .containsExactly("host_to_device", "device_to_host");
    assertThat(copies).allMatch(copy -> copy.parent().name().equals("clEnqueueMemcpyINTEL"));
  }

  @ParameterizedTest
  @EnumSource(OpenClRuntime.class)
  void unifiedSharedMemoryIsCounted(OpenClRuntime runtime) {
    Result result = runWhole(runtime.app("unifiedMemory").withMetrics());

    assertThat(result.metrics().named("gpu.memory.usage").total()).isEqualTo(4096);
  }

  @ParameterizedTest
  @EnumSource(OpenClRuntime.class)
  void aCommandBufferIsOneSpanNamedAfterItsKernels(OpenClRuntime runtime) {
    Result result = runWhole(runtime.app("commandBuffer"));

    assertThat(result.stdout()).contains("value = 42");
    assertThat(result.spans().layer("device").operation("launch"))
        .hasSize(2)
        .allSatisfy(
            run -> {
              assertThat(run.name()).isEqualTo("command buffer (increment)");
              assertThat(run.parent().name()).isEqualTo("clEnqueueCommandBufferKHR");
              assertThat(run.duration()).isPositive();
            });
  }

  @Test
  void aFailedCommandKeepsItsError() {
    Result result = runFailing(OpenClRuntime.POCL_7);

    assertThat(result.stdout()).contains("status = -1");
    assertThat(result.spans().layer("device").single().failed()).isTrue();
  }

  @Test
  void aCommandThatNeverRanButIsCalledCompleteGetsNoTimes() {
    Result result = runFailing(OpenClRuntime.INTEL);

    assertThat(result.stdout()).contains("status = 0");
    assertThat(result.spans().layer("device")).isEmpty();
    assertThat(result.notices()).anyMatch(line -> line.contains("(no_device_time, 1 so far)"));

    Result counted = OpenClRuntime.INTEL.app("failedCommand").withMetrics().run().assertSuccess();
    assertThat(counted.metrics().named("gpuspan.dropped").with("reason", "no_device_time").total())
        .isOne();
  }

  @ParameterizedTest
  @EnumSource(OpenClRuntime.class)
  void nothingThatEndedIsLeftUnfinished(OpenClRuntime runtime) {
    Result result = runWhole(runtime.app("everyCall", "releasedInFlight", "divideInJava"));

    assertThat(result.spans().layer("device").size()).isGreaterThan(30);
    assertThat(result.stdout()).contains("/ by zero");
  }

  @Test
  void twoDevicesOfOneNameStayApart() {
    Result result =
        runWhole(
            OpenClRuntime.POCL_7
                .app("twoDevices")
                .withMetrics()
                .env("POCL_DEVICES", "pthread pthread"));

    Spans launches = result.spans().layer("device");
    assertThat(launches)
        .extracting(launch -> launch.text("gpu.device.name"))
        .containsOnly(launches.get(0).text("gpu.device.name"));
    for (long index = 0; index < 2; index++) {
      Metrics own = result.metrics().with("gpu.device.index", index);
      assertThat(launches.with("gpu.device.index", index)).hasSize((int) index + 1);
      assertThat(own.named("gpu.kernel.duration").count()).isEqualTo(index + 1);
      assertThat(own.named("gpu.memory.usage").total()).isEqualTo(1000 * (index + 1));
    }
  }

  private static Result runFailing(OpenClRuntime runtime) {
    Result result = runtime.app("failedCommand").run().assertSuccess();
    assertThat(result.stdout())
        .isEqualTo(runtime.app("failedCommand").withoutAgent().run().stdout());
    assertThat(result.spans().assertContract().named("clWaitForEvents").single().text("error.type"))
        .isEqualTo("CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST");
    return result;
  }

  private static Result runWhole(Jvm jvm) {
    Result result = jvm.run().assertSuccess();
    result.spans().assertContract();
    assertThat(result.notices()).as("any loss gets a line").isEmpty();
    return result;
  }
}
