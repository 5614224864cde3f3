package io.gpuspan.e2e.opencl;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Spans;
import java.util.stream.IntStream;

/** Work that outlives its call, its objects or the process. */
class OutstandingIT {
  @OnEachJdk
  void aCommandThatNeverCompletesHoldsUpNeitherOthersNorTheExit(Jdk jdk) {
    Result result = run(jdk, "neverCompletes", 1);

    Spans spans = result.spans().assertContract();
    assertThat(spans.named("clEnqueueTask")).hasSize(12);
    assertThat(spans.layer("device").names()).containsExactly("nothing", "nothing");
    assertThat(result.notices()).anyMatch(line -> line.contains("dropped spans (unfinished, "));
  }

  @OnEachJdk
  void commandsThatNeverCompleteAreCounted(Jdk jdk) {
    Jvm jvm = Libraries.nativeApp(jdk, "neverCompletes", "awaitInput").withMetrics();
    Result result = Libraries.runUntilExported(jvm, 1).assertSuccess();

    assertThat(result.metrics().named("gpuspan.dropped").with("reason", "unfinished").total())
        .isEqualTo(10);
  }

  @OnEachJdk
  void objectsMayBeReleasedWithWorkOutstanding(Jdk jdk) {
    Result result = run(jdk, "releasedInFlight", 30);

    Spans commands = result.spans().assertContract().layer("device");
    assertThat(commands).hasSize(30);
    assertThat(commands.named("increment").stream().map(span -> span.number("gpu.queue.id")))
        .hasSize(10)
        .doesNotHaveDuplicates();
    assertThat(result.notices()).isEmpty();
  }

  @OnEachJdk
  void aReusedKernelHandleGetsItsNewName(Jdk jdk) {
    Spans spans = run(jdk, "reusedKernels", 200).spans();

    assertThat(spans.assertContract().layer("device").names())
        .isEqualTo(
            IntStream.range(0, 200).mapToObj(i -> i % 2 == 0 ? "increment" : "nothing").toList());
  }

  private static Result run(Jdk jdk, String scenario, int deviceSpans) {
    Jvm jvm = Libraries.nativeApp(jdk, scenario, "awaitInput");
    return Libraries.runUntilExported(jvm, deviceSpans).assertSuccess();
  }
}
