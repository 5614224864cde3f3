package io.gpuspan.e2e.rocm;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import io.gpuspan.e2e.Spans;
import io.gpuspan.e2e.jaeger.JaegerTrace;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DemoIT {
  private static final Path SCRIPT = Folders.ROOT.resolve("scripts/demo");

  @Test
  void theScriptSaysWhatItRunsOnAndShowsEveryLayer() {
    Result result = Child.run(SCRIPT, "--no-build", "--rocm").assertSuccess();

    assertThat(result.stderr()).containsAnyOf("over a stand-in", "Using the AMD GPU");
    assertThat(result.notices()).isEmpty();
    assertThat(result.stdout())
        .containsSubsequence(": correct", "hipMemcpy", "hipModuleLaunchKernel", "saxpy")
        .contains("hsa_amd_memory_", "AMDKFD_IOC_MAP_MEMORY_TO_GPU", "copy host→device");
    assertThat(result.stdout())
        .containsSubsequence("GET /score", "Blur.execute", "clEnqueueNDRangeKernel", "VGPRs");
  }

  @Test
  void jaegerHasEachLayerOfTheAparapiRequestBeneathItsCause() {
    Map<String, String> path =
        Map.of("PATH", Folders.installed("jaeger2") + ":" + System.getenv("PATH"));
    try (Child demo = Child.start(path, SCRIPT, "--no-build", "--rocm", "--jaeger")) {
      String[] url = demo.awaitLine("Jaeger:").strip().split("/trace/", -1);
      Path files = Folders.ROOT.resolve("demo-apps/target/demo/rocm");
      Spans sent =
          Spans.read(files.resolve("gpu.jsonl"), files.resolve("application.jsonl"))
              .where(span -> span.traceId().equals(url[1]));

      assertThat(sent.assertContract().stream().map(DemoIT::path))
          .allMatch(names -> names.startsWith("GET /score"))
          .contains(
              "GET /score > Blur.execute > Blur.compile > clCreateCommandQueue > hsa_queue_create"
                  + " > hsaKmtCreateQueue > AMDKFD_IOC_CREATE_QUEUE",
              "GET /score > Blur.execute > clCreateBuffer > hsa_amd_memory_lock_to_pool"
                  + " > hsaKmtMapMemoryToGPUNodes > AMDKFD_IOC_MAP_MEMORY_TO_GPU")
          .anyMatch(names -> names.matches(".*Blur.execute > clEnqueueNDRangeKernel > .*Blur"))
          .anyMatch(names -> names.matches(".* > clEnqueue\\w+ > hsa_.* > AMDKFD_IOC_WAIT_EVENTS"));
      demo.awaitThat(
          "Jaeger has the trace",
          () -> JaegerTrace.query(url[0], url[1]).spans().size() == sent.size());
      JaegerTrace trace = JaegerTrace.query(url[0], url[1]);
      sent.forEach(trace::assertHas);
      assertThat(trace.allWarnings()).isEmpty();
      demo.send("");
      demo.await().assertSuccess();
    }
  }

  private static String path(Span span) {
    return (span.hasParent() ? path(span.parent()) + " > " : "") + span.name();
  }
}
