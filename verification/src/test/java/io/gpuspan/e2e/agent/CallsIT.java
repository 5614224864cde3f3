package io.gpuspan.e2e.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CallsIT {
  @OnEachJdk
  void everyCallHasItsLineAndEveryFailureItsName(Jdk jdk) {
    Labelled spans = check(Jvm.app(jdk, CallsApp.class));

    assertThat(spans.one("direct").children().names()).containsExactly("clFinish");
    assertThat(spans.one("lwjgl inherited").children().names()).containsExactly("clFinish");
    assertThat(spans.one("chatty failure").children().names()).containsExactly("clSetKernelArg");
  }

  @Test
  void theJavaLayerAloneSaysTheSame() {
    Labelled spans = check(Jvm.app(Jdk.JDK17, CallsApp.class).option("layers", "java"));

    assertThat(spans.spans().layer("api")).isEmpty();
  }

  private static Labelled check(Jvm jvm) {
    Result result = jvm.run().assertSuccess();
    assertThat(result.stdout()).isEqualTo("-46\n");
    assertThat(result.notices()).isEmpty();
    Labelled spans = new Labelled(result.spans().assertContract());
    checkLines(spans);
    checkErrors(spans);
    return spans;
  }

  private static void checkLines(Labelled spans) {
    for (String label :
        List.of(
            "direct",
            "lambda",
            "reference",
            "through the JDK",
            "reflection",
            "handle",
            "wrapper",
            "after a stray mark")) {
      Span span = spans.one(label);
      assertThat(span.name()).isEqualTo("CL.clFinish");
      assertThat(span.operation()).isEqualTo("sync");
      assertThat(span.text("gpu.binding")).isEqualTo("jocl");
      assertThat(span.text("code.file.path")).isEqualTo("CallsApp.java");
      assertThat(span.text("code.function.name")).startsWith(CallsApp.class.getName() + ".");
    }
    assertThat(spans.one("lwjgl inherited").text("gpu.binding")).isEqualTo("lwjgl");
    assertThat(spans.all("chatty")).isEmpty();
    assertThat(spans.spans().named("CL.clWaitForEvents")).as("JOCL's own wait").isEmpty();
  }

  private static void checkErrors(Labelled spans) {
    Map.of(
            "errcode", "CL_INVALID_BUFFER_SIZE",
            "no errcode", "_OTHER",
            "chatty failure", "CL_INVALID_ARG_INDEX",
            "exception", "CL_INVALID_KERNEL_NAME",
            "lwjgl errcode", "CL_INVALID_BUFFER_SIZE",
            "lwjgl chatty failure", "CL_INVALID_ARG_INDEX",
            "lwjgl raw", "CL_INVALID_VALUE")
        .forEach(
            (label, type) -> {
              assertThat(spans.all(label)).as("overloads give one span").hasSize(1);
              assertThat(spans.one(label).failed()).as(label).isTrue();
              assertThat(spans.one(label).text("error.type")).as(label).isEqualTo(type);
            });
  }
}
