package io.gpuspan.e2e.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class AparapiIT {
  @OnEachJdk
  void tracesEachPartOfTheApiAndEachFallback(Jdk jdk) {
    Result result = Jvm.app(jdk, AparapiApp.class).run().assertSuccess();
    Labelled spans = new Labelled(result.spans().assertContract());

    assertThat(result.stdout()).contains("126 16.0");
    assertThat(result.notices()).isEmpty();
    assertThat(spans.all("implicit put")).isEmpty();
    assertCall(spans.one("compile"), "Twice.compile", "build", "clBuildProgram");
    assertThat(spans.all("compile")).hasSize(1);
    assertThat(spans.one("put").name()).isEqualTo("Twice.put");
    assertCall(spans.one("execute"), "Twice.execute", "launch", "Twice");
    assertThat(spans.all("execute")).hasSize(1);
    assertCall(spans.one("get"), "Twice.get", "copy", "clEnqueueReadBuffer");
    assertCall(spans.one("dispose"), "Twice.dispose", "free", "clReleaseMemObject");
    assertCall(spans.one("bind"), "Squarer.bind", "build", "clBuildProgram");
    assertCall(spans.one("bound"), "Squarer.square", "launch", "square");

    assertThat(reason(spans, "execute")).isNull();
    assertThat(reason(spans, "untranslatable")).contains("We don't support new instructions");
    assertThat(reason(spans, "untranslatable again")).isEqualTo(reason(spans, "untranslatable"));
    assertThat(reason(spans, "uncompilable")).isEqualTo("OpenCL compile failed");
    assertThat(spans.all("uncompilable").named("Reserved.compile")).isNotEmpty();
    assertThat(reason(spans, "mode given")).isEqualTo(reason(spans, "untranslatable"));
    assertThat(reason(spans, "mode given again")).isEqualTo(reason(spans, "untranslatable"));
    assertThat(reason(spans, "wish after failure")).isNull();
    assertWishesAreNoFallbacks(spans);
  }

  @OnEachJdk
  void countsEachFallback(Jdk jdk) {
    Result result = Jvm.app(jdk, AparapiApp.class).withMetrics().run().assertSuccess();

    assertThat(result.metrics().named("gpu.fallbacks").total()).isEqualTo(5);
  }

  @Test
  void saysWhenThereIsNoDeviceToTry() {
    Jvm jvm = withoutDevice().env("OCL_ICD_VENDORS", Folders.fresh("no-vendors"));

    assertFallsBack(jvm, "no OpenCL device was found");
  }

  @Test
  void saysWhenOpenClDoesNotLoad() throws IOException {
    Path broken = Folders.fresh("broken-opencl");
    Files.writeString(broken.resolve("libOpenCL.so.1"), "no library");
    String reason = "Aparapi's native library or libOpenCL could not be loaded";

    assertFallsBack(withoutDevice().env("LD_LIBRARY_PATH", broken), reason);
    assertFallsBack(
        withoutDevice().env("LD_LIBRARY_PATH", broken).flags("-Dcom.aparapi.executionMode=GPU"),
        reason);
  }

  private static Jvm withoutDevice() {
    return Jvm.app(Jdk.JDK17, AparapiApp.class, "without a device");
  }

  private static void assertFallsBack(Jvm jvm, String reason) {
    Result result = jvm.run().assertSuccess();
    Labelled spans = new Labelled(result.spans().assertContract());
    assertThat(result.notices()).singleElement().asString().contains("no OpenCL");

    assertThat(reason(spans, "plain")).isEqualTo(reason);
    assertThat(reason(spans, "plain again")).isEqualTo(reason);
    assertWishesAreNoFallbacks(spans);
  }

  private static void assertWishesAreNoFallbacks(Labelled spans) {
    assertThat(reason(spans, "wish by mode")).isNull();
    assertThat(reason(spans, "wish by device")).isNull();
  }

  private static void assertCall(Span span, String name, String operation, String descendant) {
    assertThat(span.name()).isEqualTo(name);
    assertThat(span.operation()).isEqualTo(operation);
    assertThat(span.descendants().names()).contains(descendant);
  }

  private static String reason(Labelled spans, String label) {
    return spans.one(label).text("gpu.fallback.reason");
  }
}
