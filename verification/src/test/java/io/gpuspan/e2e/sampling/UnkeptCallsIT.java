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
      assertCalls(own, "CL.clEnqueueNDRangeKernel", LINES.line("jocl"));
      assertCalls(own, "CL10.clEnqueueNDRangeKernel", LINES.line("lwjgl"));
      assertCalls(own, "JNA.clEnqueueNDRangeKernel", LINES.line("jna"));
      assertCalls(own, "JNA.clFlush", LINES.line("void"));
      assertThat(own.named("clFinish").single().parent().name()).isEqualTo("CL.clFinish");
    }
  }

  private static void assertCalls(Spans request, String name, long line) {
    String function = name.substring(name.indexOf('.') + 1);
    assertThat(request.named(name).where(span -> !span.failed()))
        .hasSize(UnkeptApp.LAUNCHES)
        .allSatisfy(
            call -> {
              assertThat(call.number("code.line.number")).isEqualTo(line);
              assertThat(call.text("thread.name")).isEqualTo("main");
              assertThat(call.children().names()).containsExactly(function);
            });
  }
}
