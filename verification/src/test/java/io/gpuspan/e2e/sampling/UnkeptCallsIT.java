package io.gpuspan.e2e.sampling;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import io.gpuspan.e2e.Spans;
import io.gpuspan.e2e.incident.Tags;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Calls that nobody is expected to want avoid JNI, and are whole if a failure keeps them. */
class UnkeptCallsIT {
  private static final Tags LINES = new Tags(UnkeptApp.class);

  @ParameterizedTest
  @CsvSource({"JDK17, false", "JDK25, false", "JDK17, true"})
  void aBatchThatIsKeptAfterwardsHasAllItsJavaSpans(Jdk jdk, boolean hasOwnStorage) {
    Jvm jvm = hasOwnStorage ? Jvm.app(jdk, UnkeptApp.class, "own") : Jvm.app(jdk, UnkeptApp.class);
    Result result = jvm.withOpenTelemetry().run().assertSuccess();

    assertThat(result.stdout().lines()).containsExactly("5", "3", "2");
    Spans spans = result.spans();
    for (int request = 1; request <= UnkeptApp.FAILURES; request++) {
      String id = "%016x".formatted(request);
      Spans own = spans.where(span -> span.traceId().equals(id + id)).assertContract(id);
      Span failure = own.layer("java").where(Span::failed).single();
      assertThat(failure.number("code.line.number")).isEqualTo(LINES.line("" + request));
      assertThat(failure.children().where(Span::failed)).hasSize(request == 5 ? 0 : 1);
      assertLaunches(own, "CL.clEnqueueNDRangeKernel", LINES.line("jocl"));
      assertLaunches(own, "CL10.clEnqueueNDRangeKernel", LINES.line("lwjgl"));
      assertThat(own.named("clFinish").single().parent().name()).isEqualTo("CL.clFinish");
    }
  }

  private static void assertLaunches(Spans request, String name, long line) {
    assertThat(request.named(name).where(span -> !span.failed()))
        .hasSize(UnkeptApp.LAUNCHES)
        .allSatisfy(
            launch -> {
              assertThat(launch.number("code.line.number")).isEqualTo(line);
              assertThat(launch.text("thread.name")).isEqualTo("main");
              assertThat(launch.children().names()).containsExactly("clEnqueueNDRangeKernel");
            });
  }
}
