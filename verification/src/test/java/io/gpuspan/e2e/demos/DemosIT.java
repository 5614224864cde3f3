package io.gpuspan.e2e.demos;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.demo.Fallback;
import io.gpuspan.demo.Saxpy;
import io.gpuspan.demo.ScoreService;
import io.gpuspan.demo.Transpose;
import io.gpuspan.demo.TwoQueuePipeline;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import io.gpuspan.e2e.Spans;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each demo, with the default options, gives the trees that its source code promises. */
class DemosIT {
  private static final long MIB = 1 << 20;

  @OnEachJdk
  void transpose(Jdk jdk) {
    Spans spans = run(Jvm.app(jdk, Transpose.class, 512, 2)).spans().assertContract();

    Spans kernels = spans.layer("device").operation("launch");
    assertThat(kernels).hasSize(2);
    for (Span kernel : kernels) {
      assertThat(kernel.name()).endsWith("TransposeKernel");
      assertThat(kernel.numbers("gpu.kernel.grid_size")).containsExactly(512L, 512L);
      assertThat(kernel.numbers("gpu.kernel.workgroup_size")).containsExactly(8L, 8L);
      assertTree(kernel, "clEnqueueNDRangeKernel", "aparapi", "kernel.execute(");
    }
    Spans downloads = copies(spans, "device_to_host");
    assertThat(downloads).hasSize(2).allSatisfy(copy -> assertBytes(copy, MIB));
    downloads.forEach(copy -> assertTree(copy, "clEnqueueReadBuffer", "aparapi", "kernel.get("));
    // Aparapi's put only marks the array. The next execute uploads it.
    Spans uploads = copies(spans, "host_to_device");
    assertThat(uploads).hasSize(2).allSatisfy(copy -> assertBytes(copy, MIB));
    uploads.forEach(copy -> assertTree(copy, "clEnqueueWriteBuffer", "aparapi", "kernel.execute("));
    assertThat(spans.named("clBuildProgram").single().operation()).isEqualTo("build");
    assertThat(spans).noneMatch(span -> span.text("gpu.fallback.reason") != null);
  }

  @OnEachJdk
  void pipelineOnTwoQueues(Jdk jdk) {
    Spans spans = run(Jvm.app(jdk, TwoQueuePipeline.class)).spans().assertContract();

    Spans uploads = copies(spans, "host_to_device");
    Spans kernels = spans.layer("device").operation("launch");
    Spans downloads = copies(spans, "device_to_host");
    assertThat(List.of(uploads, kernels)).allMatch(stage -> stage.size() == 1 + 8);
    assertThat(downloads).hasSize(8);
    assertThat(kernels.get(0).end()).as("the warm-up").isLessThanOrEqualTo(uploads.get(1).start());
    for (int chunk = 0; chunk < 8; chunk++) {
      Span upload = uploads.get(1 + chunk);
      Span kernel = kernels.get(1 + chunk);
      Span download = downloads.get(chunk);
      assertTree(upload, "clEnqueueWriteBuffer", "jocl", "clEnqueueWriteBuffer(");
      assertTree(kernel, "clEnqueueNDRangeKernel", "jocl", "clEnqueueNDRangeKernel(");
      assertTree(download, "clEnqueueReadBuffer", "jocl", "clEnqueueReadBuffer(");
      assertBytes(upload, 4 * MIB);
      assertBytes(download, 4 * MIB);
      assertThat(kernel.name()).isEqualTo("square");
      assertThat(kernel.numbers("gpu.kernel.grid_size")).containsExactly(MIB);
      assertThat(kernel.attributes()).doesNotContainKey("gpu.kernel.workgroup_size");
      assertThat(kernel.number("gpu.queue.id"))
          .isEqualTo(download.number("gpu.queue.id"))
          .isNotEqualTo(upload.number("gpu.queue.id"));
    }
  }

  /** The scheduler decides which copies overlap, so one copy in one of a few runs is enough. */
  @Test
  void pipelineOverlapsCopiesWithKernels() {
    Stream<Spans> runs =
        Stream.generate(() -> run(Jvm.app(Jdk.JDK17, TwoQueuePipeline.class)).spans()).limit(5);

    assertThat(runs.anyMatch(DemosIT::hidesHalfOfAnUpload)).isTrue();
  }

  private static boolean hidesHalfOfAnUpload(Spans spans) {
    for (Span copy : copies(spans, "host_to_device")) {
      for (Span kernel : spans.layer("device").operation("launch")) {
        long overlap = Math.min(copy.end(), kernel.end()) - Math.max(copy.start(), kernel.start());
        if (2 * overlap > copy.duration()) {
          return true;
        }
      }
    }
    return false;
  }

  @OnEachJdk
  void saxpy(Jdk jdk) {
    Spans spans = run(Jvm.app(jdk, Saxpy.class)).spans().assertContract();

    Span kernel = spans.layer("device").operation("launch").single();
    assertThat(kernel.name()).isEqualTo("saxpy");
    assertThat(kernel.numbers("gpu.kernel.grid_size")).containsExactly(MIB);
    assertThat(kernel.numbers("gpu.kernel.workgroup_size")).containsExactly(64L);
    assertTree(kernel, "clEnqueueNDRangeKernel", "lwjgl", "clEnqueueNDRangeKernel(");
    Spans uploads = copies(spans, "host_to_device");
    assertThat(uploads).hasSize(2).allSatisfy(copy -> assertBytes(copy, 4 * MIB));
    assertTree(uploads.get(0), "clEnqueueWriteBuffer", "lwjgl", "deviceX, false");
    assertTree(uploads.get(1), "clEnqueueWriteBuffer", "lwjgl", "deviceY, false");
    Span download = copies(spans, "device_to_host").single();
    assertBytes(download, 4 * MIB);
    assertTree(download, "clEnqueueReadBuffer", "lwjgl", "clEnqueueReadBuffer(");
    assertThat(spans.layer("device")).allMatch(span -> span.traceId().equals(kernel.traceId()));
  }

  @OnEachJdk
  void fallback(Jdk jdk) {
    Result result = run(Jvm.app(jdk, Fallback.class));
    Spans spans = result.spans().assertContract();

    Span call = spans.where(span -> span.text("gpu.fallback.reason") != null).single();
    assertThat(call.text("gpu.fallback.reason")).contains("We don't support new instructions");
    assertThat(call.text("gpu.kernel.name")).endsWith("CountDigits");
    assertThat(sourceLine(call)).contains("kernel.execute(");
    assertThat(spans.layer("device")).isEmpty();
  }

  @Test
  void theFallbackIsCounted() {
    Result result = run(Jvm.app(Jdk.JDK17, Fallback.class).withMetrics());

    assertThat(result.metrics().named("gpu.fallbacks").total()).isEqualTo(1);
  }

  @OnEachJdk
  void serviceWithItsOwnSdk(Jdk jdk) {
    Result result =
        run(Jvm.app(jdk, ScoreService.class).withOpenTelemetry().flags("-Ddemo.file=own.jsonl"));
    Spans spans =
        Spans.read(result.spansFile(), result.folder().resolve("own.jsonl")).assertContract();

    assertThat(spans.named("GET /score")).hasSize(3);
    for (Span request : spans.named("GET /score")) {
      Span kernel = request.descendants().layer("device").operation("launch").single();
      assertThat(kernel.name()).endsWith("Blur");
      assertThat(kernel.numbers("gpu.kernel.grid_size")).containsExactly(1024L, 1024L);
      assertTree(kernel, "clEnqueueNDRangeKernel", "aparapi", "blur.execute(");
      assertThat(kernel.ancestor("java").text("thread.name")).isEqualTo("http-1");
      assertThat(copies(request.descendants(), "host_to_device"))
          .isNotEmpty()
          .allSatisfy(copy -> assertBytes(copy, 4 * MIB));
      assertBytes(copies(request.descendants(), "device_to_host").single(), 4 * MIB);
    }
  }

  private static Result run(Jvm demo) {
    Result result = demo.run().assertSuccess();
    assertThat(result.stdout().lines()).isNotEmpty().allMatch(line -> line.endsWith(": correct"));
    assertThat(result.notices()).isEmpty();
    return result;
  }

  private static Spans copies(Spans spans, String direction) {
    return spans.layer("device").with("gpu.copy.direction", direction);
  }

  private static void assertBytes(Span copy, long bytes) {
    assertThat(copy.number("gpu.copy.bytes")).isEqualTo(bytes);
    assertThat(copy.parent().number("gpu.copy.bytes")).isEqualTo(bytes);
  }

  /** Checks java → api → device, and that the java span points at a line with that text. */
  private static void assertTree(Span device, String function, String binding, String source) {
    assertThat(device.text("gpu.device.name")).isNotBlank();
    assertThat(device.number("gpu.queue.wait_ns")).isNotNegative();
    Span api = device.parent();
    assertThat(api.layer()).isEqualTo("api");
    assertThat(api.name()).isEqualTo(function);
    Span java = api.parent();
    assertThat(java.text("gpu.binding")).isEqualTo(binding);
    assertThat(sourceLine(java)).contains(source);
    assertThat(api.start()).isGreaterThanOrEqualTo(java.start());
    assertThat(api.end()).isLessThanOrEqualTo(java.end());
  }

  private static String sourceLine(Span java) {
    assertThat(java.text("code.function.name")).startsWith("io.gpuspan.demo.");
    Path file = Path.of(java.text("code.file.path")).getFileName();
    String source =
        Folders.read(Folders.ROOT.resolve("demo-apps/src/main/java/io/gpuspan/demo").resolve(file));
    return source.lines().toList().get(java.number("code.line.number").intValue() - 1);
  }
}
