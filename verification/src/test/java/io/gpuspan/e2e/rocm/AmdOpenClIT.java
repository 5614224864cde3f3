package io.gpuspan.e2e.rocm;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.demo.ScoreService;
import io.gpuspan.e2e.Accounts;
import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Metrics;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import io.gpuspan.e2e.Spans;
import io.gpuspan.e2e.incident.Findings;
import io.gpuspan.e2e.incident.Tags;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** AMD's real OpenCL, which does a command's work on the queue's own thread. */
class AmdOpenClIT {
  private static final Tags LINES = new Tags(QueuesApp.class);
  private static final String[] REQUEST_SPANS =
      IntStream.rangeClosed(1, Served.TEAR_DOWN).mapToObj(Served::spanId).toArray(String[]::new);

  /** The property 1 asks for an out-of-order queue. Only 7.2 can put its rings on the device. */
  @ParameterizedTest
  @CsvSource({"1, 0, 0, 0", "3, 0, 0, 0", "6, 1, 0, 1", "2, 0, 1, 0"})
  void aCommandsHsaAndKfdCallsAreBeneathIt(
      int queues, int properties, int directDispatch, int ringsOnDevice) {
    Result result =
        AmdOpenCl.app(QueuesApp.class, queues, properties)
            .env("AMD_DIRECT_DISPATCH", directDispatch)
            .env("HSA_ALLOCATE_QUEUE_DEV_MEM", ringsOnDevice)
            .run()
            .assertSuccess();

    // On a shared queue, 7.2 now and then ends a copy before its start, without the agent too.
    boolean lacksTimes = Rocm.isUpcoming() && result.stderr().contains("(no_device_time, ");
    assertThat(result.notices()).hasSize(lacksTimes ? 1 : 0);
    Spans spans = result.spans().assertContract(REQUEST_SPANS);
    for (int request = 1; request <= QueuesApp.REQUESTS; request++) {
      Spans own = of(spans, request);
      assertCopy(own, "clEnqueueWriteBuffer", LINES.line("upload"), Served.bytes(request));
      assertCopy(own, "clEnqueueReadBuffer", LINES.line("download"), Served.bytes(request));
      assertThat(own.layer("device").names())
          .doesNotHaveDuplicates()
          .isSubsetOf("copy host→device", "turn", "copy device→host")
          .hasSizeGreaterThanOrEqualTo(lacksTimes ? 2 : 3);
      assertKernel(own.named("turn").single(), 64L * request);
    }
    assertThat(spans.named("turn").stream().map(kernel -> kernel.number("gpu.queue.index")))
        .doesNotContainNull();
    if (directDispatch == 0) {
      assertAllAreInRequests(spans);
      assertThat(spans.named("hsa_amd_memory_lock_to_pool"))
          .noneMatch(pin -> thread(pin) == thread(pin.parent()));
    }
    DriverLog.of(result).assertAllAreIn(spans);
  }

  private static Spans of(Spans spans, int request) {
    return spans.where(span -> span.traceId().equals(Served.traceId(request)));
  }

  private static long thread(Span span) {
    return span.number("thread.os_id");
  }

  /** The sizes show that these are the command's own calls, and no other request's. */
  private static void assertCopy(Spans request, String function, long line, long bytes) {
    Span call = request.named(function).single();
    assertThat(call.parent().number("code.line.number")).isEqualTo(line);
    Spans work = call.descendants();
    assertThat(work.where(span -> span.name().startsWith("hsa_amd_memory_async_copy")))
        .extracting(copy -> copy.number("gpu.copy.bytes"))
        .containsExactly(bytes);
    assertPinned(work.named("AMDKFD_IOC_MAP_MEMORY_TO_GPU"), bytes);
    // Without a queue's thread, whichever call comes next on the queue may do the unpinning itself.
    if (thread(work.named("hsa_amd_memory_lock_to_pool").single()) != thread(call)) {
      assertPinned(work.named("AMDKFD_IOC_UNMAP_MEMORY_FROM_GPU"), bytes);
    }
  }

  private static void assertPinned(Spans ioctls, long bytes) {
    assertThat(ioctls)
        .filteredOn(span -> span.ancestor("api").name().contains("lock"))
        .singleElement()
        .matches(span -> Math.abs(span.number("gpu.memory.bytes") - bytes) <= 4096);
  }

  private static void assertKernel(Span kernel, long items) {
    assertThat(kernel.parent().parent().number("code.line.number")).isEqualTo(LINES.line("launch"));
    assertThat(kernel.attributes())
        .containsEntry("gpu.api", "opencl")
        .containsEntry("gpu.kernel.grid_size", List.of(items))
        .containsEntry("gpu.kernel.lds_bytes", (long) QueuesApp.LOCAL_BYTES)
        .containsEntry("gpu.kernel.scratch_bytes", 0L)
        .containsEntry("gpu.device.isa", "gfx900")
        .containsEntry("gpu.device.pci_id", "0000:03:00.0")
        .containsEntry("gpu.device.uuid", "GPU-0000000000000001")
        .containsKeys("gpu.kernel.vgpr_count", "gpu.kernel.sgpr_count");
    assertThat(kernel.numbers("gpu.kernel.workgroup_size")).as("the runtime's choice").hasSize(1);
  }

  private static void assertAllAreInRequests(Spans spans) {
    assertThat(spans.where(span -> span.name().matches("hsa.*|AMDKFD.*")))
        .allMatch(span -> !span.root().parentId().isEmpty());
    assertThat(spans.with("gpuspan.owner_unknown", true)).isEmpty();
  }

  @Test
  void aQueuesThreadSetsItselfUpAndEndsForTheCallsThatMakeAndReleaseTheQueue() {
    Spans spans = AmdOpenCl.app(QueuesApp.class, 1, 0).run().assertSuccess().spans();

    Span made = of(spans, Served.SET_UP).named("clCreateCommandQueue").single();
    assertThat(made.descendants().where(span -> thread(span) != thread(made)).names())
        .contains("hsa_amd_memory_pool_allocate", "AMDKFD_IOC_ALLOC_MEMORY_OF_GPU");
    assertThat(of(spans, Served.TEAR_DOWN).named("clReleaseCommandQueue"))
        .hasSize(2)
        .allSatisfy(
            release ->
                assertThat(release.children().where(span -> thread(span) != thread(release)))
                    .anyMatch(span -> span.name().equals("hsa_amd_memory_pool_free")));
  }

  @Test
  void commandsThatNobodyWaitsForKeepTheirWork() {
    try (Child child = AmdOpenCl.app(UnawaitedApp.class).option("flush", "100ms").start()) {
      child.awaitThat(
          "the runtime has freed each buffer",
          () -> child.spans().named("hsa_amd_memory_pool_free").size() >= UnawaitedApp.REQUESTS);
      Result result = child.await().assertSuccess();

      assertThat(result.notices()).isEmpty();
      Spans spans = result.spans().assertContract(REQUEST_SPANS);
      assertAllAreInRequests(spans);
      for (int request = 1; request <= UnawaitedApp.REQUESTS; request++) {
        long bytes = Served.bytes(request);
        Spans own = of(spans, request);
        assertCopy(own, "clEnqueueWriteBuffer", new Tags(UnawaitedApp.class).line("upload"), bytes);
        Span free = own.named("hsa_amd_memory_pool_free").single();
        assertThat(free.parent().name()).isEqualTo("clEnqueueWriteBuffer");
        assertThat(free.start()).isGreaterThan(free.parent().end());
      }
      DriverLog.of(result).assertAllAreIn(spans);
    }
  }

  @Test
  void aCommandsFreeIsNeverGivenToTheQueuesRelease() {
    Spans spans = AmdOpenCl.app(UnawaitedApp.class, "release").run().assertSuccess().spans();

    Spans frees = spans.named("hsa_amd_memory_pool_free");
    assertThat(frees).hasSizeGreaterThan(UnawaitedApp.REQUESTS);
    assertThat(of(frees, Served.TEAR_DOWN)).isEmpty();
  }

  @Test
  void aToolThatKeepsGpuspanOutIsNamedAsTheCause() {
    Result result = AmdOpenCl.app(QueuesApp.class, 1, 0).env("CL_AGENT", "libnone.so").run();

    assertThat(result.assertSuccess().notices()).anyMatch(line -> line.contains("CL_AGENT"));
    assertThat(result.spans().named("hsa_amd_memory_unlock").with("gpuspan.owner_unknown", true))
        .isNotEmpty();
  }

  @Test
  void anAparapiRequestReachesTheDriver() {
    Result result =
        AmdOpenCl.app(ScoreService.class).flags("-Ddemo.file=app.jsonl").run().assertSuccess();

    assertThat(result.notices()).isEmpty();
    Spans spans = Spans.read(result.spansFile(), result.folder().resolve("app.jsonl"));
    Spans requests = spans.assertContract().named("GET /score");
    assertThat(requests).hasSize(3);
    for (Span request : requests) {
      Span kernel = request.descendants().layer("device").operation("launch").single();
      assertThat(kernel.parent().parent().name()).isEqualTo("Blur.execute");
      assertThat(kernel.name()).endsWith("Blur");
      assertThat(kernel.number("gpu.kernel.vgpr_count")).isPositive();
    }
    assertThat(requests.get(0).descendants().named("AMDKFD_IOC_CREATE_QUEUE"))
        .anyMatch(
            ioctl ->
                ioctl.ancestor("api").name().equals("hsa_queue_create")
                    && ioctl.ancestor("api").parent().name().equals("clCreateCommandQueue")
                    && ioctl.ancestor("java").name().equals("Blur.compile"));
    assertThat(spans.with("gpuspan.owner_unknown", true)).isEmpty();
    DriverLog.of(result).assertAllAreIn(spans);
  }

  @Test
  void theWorkSharesItsRequestsSamplingAndSummary() {
    Result result =
        AmdOpenCl.app(QueuesApp.class, 1, 0, "odd-unsampled")
            .option("sample", "rate:3")
            .run()
            .assertSuccess();

    Spans spans = result.spans().assertContract(REQUEST_SPANS);
    assertAllAreInRequests(spans);
    int whole = 0;
    for (int request = 1; request <= QueuesApp.REQUESTS; request++) {
      Spans own = of(spans, request);
      long bytes = Served.bytes(request);
      if (request % 2 == 1) {
        assertThat(own).isEmpty();
      } else if (own.named("GPU summary").isEmpty()) {
        assertCopy(own, "clEnqueueWriteBuffer", LINES.line("upload"), bytes);
        whole++;
      } else {
        assertThat(own.names()).containsOnly("GPU summary");
        assertThat(Stream.of("launches", "copies", "copy_bytes").map(key -> sum(own, key)))
            .containsExactly(1L, 2L, 2 * bytes);
      }
    }
    assertThat(whole).isPositive().isLessThan(QueuesApp.REQUESTS / 2);
  }

  private static long sum(Spans summaries, String key) {
    return summaries.stream().mapToLong(summary -> summary.number("gpu.summary." + key)).sum();
  }

  @ParameterizedTest
  @CsvSource({"java+api+device+driver", "api+driver"})
  void nothingCountsTwice(String layers) {
    Result result =
        AmdOpenCl.app(QueuesApp.class, 2, 0)
            .option("layers", layers)
            .withMetrics()
            .run()
            .assertSuccess();

    Metrics metrics = result.metrics();
    long bytes = IntStream.rangeClosed(1, QueuesApp.REQUESTS).mapToLong(Served::bytes).sum();
    assertThat(metrics.with("gpu.api", "hsa").points()).isEmpty();
    assertThat(metrics.named("gpu.copy.size").total()).isEqualTo(2 * bytes);
    assertThat(metrics.named("gpu.wait.duration").count()).isEqualTo(2 * QueuesApp.REQUESTS);
    assertThat(metrics.named("gpu.kernel.duration").count())
        .isEqualTo(layers.contains("device") ? QueuesApp.REQUESTS : 0);
    assertThat(metrics.named("gpu.memory.allocated").total()).isZero();
    Accounts accounts = Accounts.assertAddsUp(result);
    assertThat(accounts.exported()).isEqualTo(result.spans().size());
    assertThat(accounts.dropped().with("reason", "background_wait").total())
        .isEqualTo(accounts.dropped().total());
  }

  @Test
  void aHangIsOneStall() {
    try (Child child =
        AmdOpenCl.app(QueuesApp.class, 1, 0, "hang")
            .option("stall", "1s")
            .option("recorder", "flight")
            .start()) {
      child.awaitThat("it is exported", () -> !child.spans().named("GPU stall").isEmpty());
      Result result = child.kill();

      assertThat(result.notices()).singleElement().asString().contains(LINES.at("launch"));
      assertThat(Findings.in(result.spansFile()).only("stalled").evidence())
          .contains("turn at " + LINES.at("launch"), "clFinish at " + LINES.at("wait"));
      assertThat(Findings.in(result.folder().resolve("flight")).only("ended_in_flight").line())
          .isEqualTo(LINES.line("launch"));
      assertThat(Jvm.command(Jdk.JDK17, "status", result.folder().resolve("flight")).run().stdout())
          .contains("clFinish", "hsa_signal_wait_scacquire");
    }
  }

  /** The runtime times every command for a tool. */
  @Test
  void aQueueWithoutProfilingStillHasNoTimes() {
    Result result =
        AmdOpenCl.app(QueuesApp.class, 1, 0, "profile").option("layers", "api+driver").run();

    assertThat(result.assertSuccess().stdout()).contains("CL_PROFILING_INFO_NOT_AVAILABLE");
  }

  /** This variable gives HIP's streams such threads too, and HIP tells nobody what they do. */
  @Test
  void workWhoseOwnerCannotBeKnownSaysSo() {
    Spans spans =
        Rocm.newest()
            .app(ExitApp.class, 0)
            .env("AMD_DIRECT_DISPATCH", 0)
            .run()
            .assertExit(7)
            .spans();

    Span kernel = spans.assertContract().layer("device").named("thread0").single();
    assertThat(kernel.parent().attributes()).containsEntry("gpuspan.owner_unknown", true);
    assertThat(kernel.root().name()).isEqualTo("batch (owner unknown)");
  }
}
