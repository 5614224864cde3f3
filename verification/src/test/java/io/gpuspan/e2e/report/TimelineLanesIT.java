package io.gpuspan.e2e.report;

import static io.gpuspan.e2e.report.TimelineSpan.call;
import static io.gpuspan.e2e.report.TimelineSpan.kernel;
import static io.gpuspan.e2e.report.TimelineSpan.memoryReading;
import static io.gpuspan.e2e.report.TimelineSpan.own;
import static io.gpuspan.e2e.report.TimelineSpan.span;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.demo.Incidents;
import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.report.Browser.Point;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the page shows of requests, ranges, incidents, memory and large profiles. */
class TimelineLanesIT extends TimelinePage {
  private static final String BY_CALLS = "live memory, by the calls that allocate and free";

  @Test
  void requestsWithGpuWorkComeFirstAndTheirRowsLeadToThem() throws IOException {
    openLines(
        own(1, "GET /blur", 0, 100),
        own(2, "GET /health", 0, 900).inTrace(2),
        kernel(3, "blur", 20, 60).under(1),
        kernel(4, "blur", 300, 700).under(6).inTrace(3),
        own(6, "render", 250, 750).under(5).inTrace(3),
        own(5, "GET /blur", 200, 800).inTrace(3).with("url.query", "size=<i>9"));
    assertThat(lanes()).containsExactly("requests · shop | request | stage", "GPU | device");
    assertThat(strings("spans.map((span) => span.name)")).doesNotContain("GET /health").hasSize(5);

    showTable("Slowest requests");
    browser.click("#table tbody tr td");
    assertThat(browser.text("#details"))
        .contains("request · 600 µs", "size=<i>9", "1 span, total 400 µs", "%032x".formatted(3));
    browser.click(centreOf("timeline.caused[0]"));
    assertThat(texts("#path button")).containsExactly("GET /blur", "render");

    showTable("Where a request's time went");
    browser.click("#table tbody tr td");
    assertThat(browser.text("#details")).contains("request · 100 µs");
    showTable("Requests");
    browser.click("#table tbody tr td");
    assertThat(browser.text("#matches")).isEqualTo("1 of 2");
  }

  @Test
  void everyRequestShowsTheSplitOfItsTime() throws IOException {
    // The first is neither a percentile nor among the slowest, so no table has its split.
    Stream<TimelineSpan> others =
        IntStream.range(2, 40)
            .boxed()
            .flatMap(
                i ->
                    Stream.of(
                            own(1, "GET /blur", 1000, 2000 + i),
                            kernel(2, "blur", 1100, 1200).under(1))
                        .map(span -> span.inTrace(i)));
    Stream<TimelineSpan> first =
        Stream.of(
            own(1, "GET /blur", 0, 1000),
            call(2, "launch", "launch", 100, 110).under(1),
            kernel(3, "blur", 200, 600).under(2).with("gpu.queue.wait_ns", 100_000),
            span(4, "device", "copy", 600, 750).under(1).with("gpu.operation", "copy"));
    open(Stream.concat(first, others));
    assertThat(string("report.request_time.some((row) => row.trace_id === spans[0].traceId)"))
        .isEqualTo("false");
    browser.click(centreOf("spans[0]"));
    assertThat(texts("#split tr"))
        .containsExactly(
            "kernels\t400 µs\t40.0%",
            "copies\t150 µs\t15.0%",
            "queue wait\t100 µs\t10.0%",
            "rest\t350 µs\t35.0%",
            "before\t100 µs\t10.0%",
            "after\t250 µs\t25.0%");

    showTable("Slowest requests");
    browser.click("#table tbody tr td");
    assertThat(texts("#table [aria-current=true] td")).containsAll(texts("#split td:nth-child(2)"));
    assertThat(browser.text("#split")).contains("kernels\t100 µs", "rest\t939 µs");
  }

  @Test
  void aHungKernelItsRowAndItsLaunchLeadToEachOther() {
    Path recorder = Folders.fresh("recorder").resolve("hang.gpuspan");
    try (Child hung =
        Jvm.app(Jdk.JDK17, Incidents.class, "hang")
            .option("stall", "1s")
            .option("recorder", recorder)
            .start()) {
      hung.awaitThat("it has stalled", () -> hung.stderr().contains("stalled"));
      open(recorder);
    }
    // The other kernel is queued behind it, and never ran.
    assertThat(texts("#table td:first-child")).containsExactlyInAnyOrder("spin", "tally");
    assertThat(browser.text("#table")).doesNotContainPattern("\\d [nµm]?s");

    browser.click(centreOf(named("spin")));
    assertThat(browser.text("#details")).contains("unfinished, run time unknown", "enqueued");
    String line = browser.text("#java-line code");
    browser.click("#rows button");
    assertThat(browser.text("#table [aria-current=true] td")).isEqualTo("spin");
    browser.press(Browser.ESCAPE + Browser.ENTER);
    assertThat(browser.text("#details h3")).isEqualTo("spin");

    browser.click("#unfinished button");
    assertThat(browser.text("#details h3")).isEqualTo("clEnqueueNDRangeKernel");
    assertThat(browser.text("#java-line code")).isEqualTo(line);
    browser.click("#unfinished button");
    assertThat(browser.text("#details h3")).isEqualTo("spin");
  }

  @Test
  void aHungCopyLeadsToItsOwnCallAndHasNoTime() throws IOException {
    openLines(
        upload(call(1, "copy", "earlier", 0, 10)),
        upload(call(2, "copy", "hipMemcpyAsync", 94, 99)).with("gpu.correlation_id", 7),
        upload(call(5, "copy", "nearerByTheClock", 101, 105)).with("gpu.correlation_id", 8),
        span(3, "batch", "GPU stall", 100, 9000)
            .with("gpuspan.incident", "stalled")
            .with("gpuspan.unfinished", true),
        upload(
                span(4, "device", "hung", 100, 9000)
                    .under(3)
                    .with("gpu.correlation_id", 7)
                    .with("gpu.operation", "copy"))
            .with("gpuspan.unfinished", true));
    showTable("Copies");
    assertThat(browser.text("#table")).doesNotContainPattern("\\d [nµm]?s|B/s");
    browser.click("#table tbody tr td");
    assertThat(browser.text("#details h3")).isEqualTo("hung");
    assertThat(texts("#unfinished button")).containsExactly("hipMemcpyAsync");
  }

  @Test
  void deepRangesNestAndHaveOneTable() throws IOException {
    Stream<TimelineSpan> ranges =
        IntStream.range(0, 20)
            .mapToObj(i -> span(i + 1, "range", "level " + i, i, 100 - i).under(i));
    open(
        Stream.concat(
            ranges, Stream.of(call(21, "sync", "cudaDeviceSynchronize", 40, 60).under(20))));
    assertThat(number("new Set(spans.map((span) => span.track.top)).size")).isEqualTo(21);
    assertThat(hasColor(centreOf(named("level 3")), "range")).isTrue();

    showTable("Runtime and driver calls");
    assertThat(texts("#table td:first-child")).containsExactly("cudaDeviceSynchronize");
    browser.click("#table tbody tr td");
    browser.click(centreOf(named("level 19")));
    assertThat(browser.text("#details h3")).isEqualTo("level 19");
    showTable("Ranges");
    browser.click("#table tbody tr td");
    assertThat(browser.text("#details h3")).isEqualTo("level 0");
  }

  @Test
  void stallsAndLeaksHaveALaneOfTheirOwn() throws IOException {
    openLines(
        span(1, "batch", "GPU stall", 0, 900)
            .with("gpuspan.incident", "stall")
            .with("gpuspan.evidence", "wedge has not finished")
            .with("gpuspan.unfinished", true),
        call(2, "sync", "clFinish", 10, 900).under(1).with("gpuspan.unfinished", true),
        held(3, 400, 1024),
        held(4, 800, 3072));
    assertThat(lanes())
        .containsExactly(
            "incidents | stall | held", "memory held by App.java:7, as reported", "host | api");
    assertThat(curves()).containsExactly("400=1024 800=3072");
    assertThat(hasColor(centreOf(named("GPU stall")), "incident")).isTrue();
    browser.click(centreOf(named("GPU stall")));
    assertThat(browser.text("#details")).contains("wedge has not finished");
    browser.click(centreOf(named("clFinish")));
    assertThat(browser.text("#details")).contains("unfinished after 890 µs");
  }

  @Test
  void liveMemoryCountsEachSuccessfulCallOnce() throws IOException {
    openLines(
        call(9, "free", "cudaFree", 0, 5),
        sized(1, "alloc", "cudaMalloc", 100, 4096),
        sized(2, "alloc", "cuMemAlloc", 100, 4096).under(1),
        span(3, "driver", "ioctl", 95, 99)
            .with("gpu.operation", "alloc")
            .with("gpu.memory.bytes", 4096),
        sized(4, "alloc", "cudaMalloc", 200, 1 << 30).failing("cudaErrorMemoryAllocation"),
        sized(5, "alloc", "cudaMalloc", 300, 1024),
        sized(6, "free", "cudaFree", 400, 4096));
    assertThat(lanes()).contains(BY_CALLS);
    assertThat(curves()).containsExactly("100=4096 300=5120 400=1024");
    assertThat(memoryAt(350)).startsWith("5.00 KiB");
  }

  @Test
  void freesWithoutASizeGiveNoLiveMemory() throws IOException {
    openLines(
        sized(1, "alloc", "hipMalloc", 10, 4096),
        call(2, "free", "hipFree", 20, 30),
        sized(3, "alloc", "hipMalloc", 50, 1024));
    assertThat(lanes())
        .contains("allocated so far (live memory is unknown: frees have no size)")
        .doesNotContain(BY_CALLS);
    assertThat(curves()).containsExactly("10=4096 50=5120");
  }

  @Test
  void aSampledRunHasOnlyTheMemoryOfItsMetrics() throws IOException {
    openLines(
        sized(1, "alloc", "hipMalloc", 10, 4096).with("gpuspan.batches_skipped", 5),
        memoryReading(200, 9000),
        memoryReading(100, 7000));
    assertThat(lanes()).contains("live memory, as read by the metrics · H100");
    assertThat(curves()).containsExactly("100=7000 200=9000");
  }

  @Test
  void aRunThatDroppedSpansHasNoMemoryByItsCalls() throws IOException {
    openLines(sized(1, "alloc", "hipMalloc", 10, 4096), TimelineSpan.dropped(1));
    assertThat(lanes()).containsExactly("host | api");
  }

  @Test
  void migrationsAreInTheirOwnRowOfTheCopies() throws IOException {
    openLines(
        upload(1, 0, 10), upload(2, 20, 30), upload(3, 40, 90).with("gpu.copy.migration", "user"));
    showTable("Copies");
    browser.click("#table tbody tr td");
    assertThat(browser.text("#matches")).isEqualTo("1 of 1");
    browser.click("#table tbody tr:nth-child(2) td");
    assertThat(browser.text("#matches")).isEqualTo("1 of 2");
  }

  private static TimelineSpan upload(long id, long fromUs, long toUs) {
    return span(id, "device", "copy", fromUs, toUs)
        .with("gpu.operation", "copy")
        .with("gpu.copy.direction", "host_to_device");
  }

  @Test
  void metricsAloneMakeAPage() throws IOException {
    openLines(memoryReading(0, 2048), memoryReading(500, 4096), memoryReading(1000, 0));
    assertThat(browser.text("#summary")).isEqualTo("shop (pid 1) · only metrics · 1.00 ms");
    assertThat(memoryAt(700)).startsWith("4.00 KiB").contains("read at 500 µs");
  }

  @Test
  void eachDeviceOfEachProcessHasALaneWithItsQueuesInOrder() throws IOException {
    openLines(
        onDevice(1, "GPU 1", 1, 10),
        onDevice(2, "GPU 1", 1, 9),
        onDevice(3, "GPU 0", 0, 7),
        onDevice(4, "H100", 2, 7).inProcess(2));
    assertThat(lanes())
        .containsExactly(
            "shop (pid 1) · GPU 0 | queue 7",
            "shop (pid 1) · GPU 1 | queue 9 | queue 10",
            "shop (pid 2) · H100 #2 | queue 7");
  }

  @Test
  void aGraphsKernelsHaveShortNamesAndItsLaunchSumsThem() throws IOException {
    String whole = "void at::native::fill<float>(" + "at::Tensor const&, ".repeat(40) + "int)";
    String huge = "reduce<" + "Layout, ".repeat(200) + "int>";
    Stream<TimelineSpan> kernels =
        IntStream.range(0, 300)
            .mapToObj(i -> kernel(i + 2, i < 200 ? whole : huge, 50 + 2 * i, 51 + 2 * i).under(1));
    open(Stream.concat(Stream.of(call(1, "launch", "cudaGraphLaunch", 0, 40)), kernels));
    browser.click(centreOf(named("cudaGraphLaunch")));
    assertThat(browser.text("#times")).contains("300 spans, total 300 µs");

    assertThat(browser.text("#table td")).isEqualTo("fill<float>");
    browser.click("#table tbody tr td");
    assertThat(browser.text("#details h3")).isEqualTo("fill<float>");
    assertThat(browser.text("#whole-name code")).isEqualTo(whole);
    browser.click("#table tbody tr:nth-child(2) td");
    assertThat(browser.text("#matches")).isEqualTo("1 of 100");
    assertThat(browser.text("#whole-name code")).isEqualTo(huge);
  }

  /** Returns each curve as its points, in the form microseconds=bytes. */
  private static List<String> curves() {
    return strings(
        """
        timeline.lanes.filter((lane) => lane.curve).map(({ curve }) =>
          curve.points.map(([time, bytes]) => `${time / 1000}=${bytes}`).join(' '))""");
  }

  /** Returns the tooltip of the first curve at this time. */
  private static String memoryAt(long us) {
    Point point =
        browser.point(
            """
            ({ x: timeline.xOf(%d * 1000), y: $('lanes').getBoundingClientRect().y
              + timeline.yOf(timeline.lanes.find((lane) => lane.curve).bottom) - 10 })"""
                .formatted(us));
    browser.hover(point);
    return browser.text("#tooltip");
  }

  private static TimelineSpan upload(TimelineSpan span) {
    return span.with("gpu.copy.direction", "host_to_device").with("gpu.copy.bytes", 1 << 20);
  }

  private static TimelineSpan sized(long id, String operation, String name, long endUs, long size) {
    return call(id, operation, name, endUs - 10, endUs).with("gpu.memory.bytes", size);
  }

  private static TimelineSpan held(long id, long atUs, long bytes) {
    return span(id, "batch", "GPU memory held", 0, atUs)
        .with("gpu.object.type", "memory")
        .with("gpu.memory.live_bytes", bytes)
        .with("code.file.path", "App.java")
        .with("code.line.number", 7);
  }

  private static TimelineSpan onDevice(long id, String device, long index, long queue) {
    return kernel(id, "k", id, id + 5)
        .with("gpu.device.name", device)
        .with("gpu.device.index", index)
        .with("gpu.queue.id", queue);
  }
}
