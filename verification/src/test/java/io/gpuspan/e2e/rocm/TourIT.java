package io.gpuspan.e2e.rocm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.gpuspan.e2e.Metrics;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import io.gpuspan.e2e.Spans;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** What each layer shows of {@link TourApp}, on each release. */
@ParameterizedClass
@MethodSource(Rocm.TESTED)
class TourIT {
  private static Result result;
  private static Spans spans;

  /** From a second run, since asking for them changes what the agent does. */
  private static Metrics metrics;

  @Parameter Rocm rocm;

  @BeforeParameterizedClassInvocation
  static void run(Rocm rocm) {
    result = rocm.app(TourApp.class).run().assertSuccess();
    spans = result.spans().assertContract();
    metrics = rocm.app(TourApp.class).withMetrics().run().assertSuccess().metrics();
  }

  /** Returns the HIP calls of that name which a method of the application made. */
  private static Spans calls(String name, String method) {
    return spans
        .layer("api")
        .named(name)
        .where(call -> call.parent().text("code.function.name").endsWith("." + method));
  }

  @Test
  void anUploadReachesFromTheJavaLineToTheDriverAndTheDevice() {
    Span upload = calls("hipMemcpy", "roundTrip").get(0);
    assertThat(upload.parent().attributes())
        .containsEntry("gpu.binding", "jna")
        .containsEntry("code.file.path", "TourApp.java")
        .containsKey("code.line.number");
    assertThat(upload.attributes())
        .containsEntry("gpu.copy.bytes", (long) TourApp.BYTES)
        .containsEntry("gpu.copy.direction", "host_to_device");

    Span pin = upload.children().named("hsa_amd_memory_lock_to_pool").get(0);
    Span allocation = pin.descendants().named("AMDKFD_IOC_ALLOC_MEMORY_OF_GPU").single();
    Span mapping = pin.descendants().named("AMDKFD_IOC_MAP_MEMORY_TO_GPU").single();
    assertThat(allocation.text("gpu.driver.flags")).contains("USERPTR", "WRITABLE");
    assertThat(allocation.attributes())
        .containsEntry("gpu.api", "kfd")
        .containsEntry("gpu.device.node", "/dev/kfd")
        .containsEntry("gpu.driver.gpu_id", 4660L)
        .containsEntry("gpu.memory.pinned", true);
    assertThat(mapping.number("gpu.memory.bytes"))
        .isEqualTo(allocation.number("gpu.memory.bytes"))
        .isGreaterThanOrEqualTo(pin.number("gpu.memory.bytes"));
    assertThat(allocation.parent().name().startsWith("hsaKmt")).isEqualTo(rocm.hasSharedHsakmt());

    Spans copies = upload.descendants().layer("device");
    assertThat(copies.names()).containsOnly("copy host→device");
    assertThat(copies.stream().mapToLong(copy -> copy.number("gpu.copy.bytes")).sum())
        .isEqualTo(TourApp.BYTES);
    assertThat(copies).allMatch(copy -> copy.parent().name().startsWith("hsa_amd_memory_async_"));
  }

  @Test
  void uploadLaunchAndDownloadAreOneTrace() {
    Span kernel = spans.layer("device").named("reverse").single();
    assertThat(kernel.root().descendants().layer("device").names())
        .startsWith("copy host→device")
        .contains("reverse")
        .endsWith("copy device→host");
  }

  @Test
  void aDispatchIsDescribed() {
    Span kernel = spans.layer("device").named("reverse").single();
    assertThat(kernel.parent()).isSameAs(calls("hipModuleLaunchKernel", "roundTrip").single());
    assertThat(kernel.parent().text("gpu.kernel.name")).isEqualTo("reverse");
    assertThat(kernel.attributes())
        .containsEntry("gpu.kernel.grid_size", List.of(2048L, 2L, 1L))
        .containsEntry("gpu.kernel.workgroup_size", List.of(256L, 1L, 1L))
        .containsEntry("gpu.kernel.lds_bytes", 1024L + 512)
        .containsEntry("gpu.kernel.scratch_bytes", 0L)
        .containsEntry("gpu.kernel.vgpr_count", 44L)
        .containsEntry("gpu.kernel.sgpr_count", 32L)
        .containsEntry("gpu.device.isa", "gfx900")
        .containsEntry("gpu.device.compute_units", 64L)
        .containsKeys("gpu.device.name", "gpu.queue.id", "gpu.queue.index", "gpu.queue.wait_ns");

    Span download = calls("hipMemcpy", "roundTrip").get(1);
    assertThat(kernel.end() + kernel.number("gpu.queue.complete_ns"))
        .isLessThan(download.parent().end());
  }

  @Test
  void mangledNamesAreMadeReadable() {
    Spans kernels = spans.layer("device").named("scale(float*, int)");
    assertThat(kernels).hasSize(6);
    assertThat(kernels).allMatch(k -> k.name().equals(k.parent().text("gpu.kernel.name")));
  }

  @Test
  void everyDispatchIsSeenAndTakesTheTimeItWasGiven() {
    Spans kernels = spans.layer("device").operation("launch");
    assertThat(kernels).hasSameSizeAs(DriverLog.of(result).dispatches(rocm));
    assertThat(kernels)
        .allSatisfy(k -> assertThat(k.duration()).isCloseTo(Rocm.KERNEL_NS, withinPercentage(1)));
  }

  @Test
  void everyIoctlIsASpanUnlessARuntimesThreadWasIdling() {
    long main = spans.named("hipStreamCreate").layer("api").single().number("thread.os_id");
    DriverLog log = DriverLog.of(result);
    // ROCr compares its clocks when it sees fit, even in a query that has no span.
    Predicate<DriverLog.Ioctl> isMains =
        ioctl -> ioctl.thread() == main && !ioctl.name().endsWith("GET_CLOCK_COUNTERS");

    log.assertAllAreIn(spans);
    assertThat(DriverLog.tracedIn(spans).stream().filter(isMains))
        .containsExactlyElementsOf(log.ioctlsOfTheJvm(spans).stream().filter(isMains).toList());
    assertThat(spans.operation("sync").layer("driver"))
        .allMatch(wait -> wait.number("thread.os_id") == main);
    assertThat(metrics.named("gpuspan.dropped").with("reason", "background_wait").total())
        .isPositive();
  }

  @Test
  void theRuntimesStartIsSeen() {
    Spans start = spans.named("hsa_init").single().descendants();
    assertThat(start.named("open").stream().map(open -> open.text("gpu.device.node")))
        .contains("/dev/kfd", "/dev/dri/renderD128");
    assertThat(start.names()).contains("AMDKFD_IOC_GET_VERSION", "AMDKFD_IOC_ACQUIRE_VM");
    if (rocm != Rocm.V5_2_3) {
      assertThat(start.with("gpu.api", "drm").names()).contains("DRM_IOCTL_AMDGPU_INFO");
    }
  }

  @Test
  void aCopyByAddressLearnsItsDirection() {
    Span copy = calls("hipMemcpyAsync", "copyOnStream").single();
    assertThat(copy.text("gpu.copy.direction")).isEqualTo("host_to_device");
    assertThat(copy.text("gpu.stream.id"))
        .isEqualTo(spans.layer("api").named("hipStreamCreate").single().text("gpu.stream.id"));
    assertThat(copy.descendants().layer("device").single().number("gpu.copy.bytes"))
        .isEqualTo(TourApp.KEPT_BYTES);
  }

  @Test
  void aGraphsKernelsDescendFromItsLaunch() {
    // HIP 5.2 runs a module's kernel at once and does not capture it, so its graph is empty.
    List<String> captured = rocm == Rocm.V5_2_3 ? List.of() : List.of("thread0", "thread1");
    assertThat(calls("hipGraphLaunch", "replayGraph"))
        .hasSize(2)
        .allSatisfy(
            launch -> assertThat(launch.descendants().layer("device").names()).isEqualTo(captured));
  }

  @Test
  void onlyRealFailuresAreErrors() {
    Span failed = spans.layer("api").where(Span::failed).single();
    assertThat(failed.name()).isEqualTo("hipModuleLoad");
    assertThat(failed.text("error.type")).startsWith("hipError");
    assertThat(spans.layer("driver").where(Span::failed)).isEmpty();
    assertThat(result.notices()).isEmpty();
  }

  @Test
  void liveMemoryIsCountedOnce() {
    assertThat(metrics.named("gpu.memory.allocated").total()).isEqualTo(TourApp.KEPT_BYTES);
  }

  @Test
  void theApplicationSeesNoDifference() {
    Result bare = rocm.app(TourApp.class).withoutAgent().run().assertSuccess();
    String times = "(kernels?) \\d+";
    assertThat(result.stdout().replaceAll(times, "$1"))
        .isEqualTo(bare.stdout().replaceAll(times, "$1"))
        .contains("data unchanged true", "HSA_TOOLS_LIB null");
  }

  @Test
  void eventsStillMeasureTheirKernels() {
    Spans kernels = spans.layer("device").named("scale(float*, int)");
    Spans waits = spans.layer("api").named("hipEventSynchronize");
    long began = calls("hipEventRecord", "timeWithEvents").get(0).start();

    assertThat(printedNanos("around five kernels"))
        .isBetween(5 * Rocm.KERNEL_NS, waits.get(0).end() - began);
    assertThat(printedNanos("bound to one kernel"))
        .isBetween(Rocm.KERNEL_NS, waits.get(1).end() - kernels.get(5).parent().start());
  }

  private static long printedNanos(String label) {
    return 1000
        * Long.parseLong(result.stdout().replaceFirst("(?s).*" + label + " (\\d+).*", "$1"));
  }
}
