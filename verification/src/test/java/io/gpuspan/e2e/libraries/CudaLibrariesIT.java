package io.gpuspan.e2e.libraries;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Span;
import io.gpuspan.e2e.cuda.RealDriver;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Real libraries whose GPU is NVIDIA's. Those with a build for the CPU do real work there, and the
 * others fail for want of a GPU.
 */
@Tag("libraries")
class CudaLibrariesIT {
  @OnEachJdk
  void onnxRuntimeAndDjl(Jdk jdk) {
    Requests run = Requests.of(embedding(jdk));

    assertThat(run.result().stdout()).isEqualTo("refused\n384 true\n");
    assertThat(run.call("load", "onnxruntime", "OrtEnvironment.createSession").attributes())
        .containsEntry("gpu.model.name", model().toString())
        .doesNotContainKey("gpu.used");
    assertThat(run.call("run", "onnxruntime", "OrtSession.run").attributes())
        .containsEntry("gpu.model.name", model().toString())
        .containsEntry("gpu.used", false);
    assertThat(run.call("bad input", "onnxruntime", "OrtSession.run").text("error.type"))
        .isEqualTo("ai.onnxruntime.OrtException");
    Span batch = run.call("two", "djl", "Predictor.batchPredict");
    assertThat(batch.attributes())
        .containsEntry("gpu.model.name", "model_quantized")
        .containsEntry("gpu.model.inputs", 2L)
        .containsEntry("gpu.used", false);
    assertThat(batch.children().layer("java").names())
        .containsExactly("OrtSession.run", "OrtSession.run");
    assertThat(run.call("one", "djl", "Predictor.batchPredict").number("gpu.model.inputs"))
        .isEqualTo(1);
  }

  @Test
  void eachRunOfAModelIsCounted() {
    Requests run = Requests.of(embedding(Jdk.JDK17).withMetrics());

    assertThat(run.timed("OrtSession.run")).isEqualTo(5);
  }

  @Test
  void aMethodThatTheUserNamesTooGetsOneSpan() {
    Requests run =
        Requests.of(embedding(Jdk.JDK17).option("methods", "ai.onnxruntime.OrtSession#run"));

    assertThat(run.call("run", "onnxruntime", "OrtSession.run").attributes())
        .containsKey("gpu.model.name");
    assertThat(run.in("run").layer("java")).hasSize(1);
  }

  @OnEachJdk
  void xgBoost(Jdk jdk) {
    Requests run = Requests.of(Requests.withJars(jdk, "XgBoostApp", "xgboost"));

    assertThat(run.result().stdout()).contains("result 9\n");
    assertThat(run.call("train", "xgboost", "Booster.update").attributes())
        .containsEntry("gpu.used", false);
    assertThat(run.in("train").layer("java"))
        .extracting(span -> span.number("gpu.model.iteration"))
        .containsExactly(0L, 1L, 2L);
    assertThat(run.call("predict", "xgboost", "Booster.predict").text("gpu.model.name"))
        .isEqualTo("steps.json");
  }

  @OnEachJdk
  void nd4j(Jdk jdk) {
    Requests run = Requests.of(Requests.withJars(jdk, "Nd4jApp", "nd4j"));

    assertThat(run.result().stdout()).contains("result 54.0\n");
    run.call("multiply", "nd4j", "BaseLevel3.gemm");
    assertThat(run.call("sum", "nd4j", "NativeOpExecutioner.exec").attributes())
        .containsEntry("gpu.work.name", "Sum")
        .containsEntry("gpu.used", false);
    assertThat(run.call("add", "nd4j", "NativeOpExecutioner.exec").text("gpu.work.name"))
        .isEqualTo("AddOp");
    assertThat(run.call("graph", "nd4j", "SameDiff.output").children().layer("java"))
        .extracting(span -> span.text("gpu.work.name"))
        .contains("Square");
  }

  @OnEachJdk
  void jcublas(Jdk jdk) {
    Jvm jvm =
        Requests.withJars(jdk, "JCublasApp", "jcublas")
            .classPath(Folders.TARGET.resolve("lib/*"))
            .env("LD_LIBRARY_PATH", Folders.installed("cublas").resolve("lib"));
    Requests run = Requests.of(jvm);

    assertThat(run.result().stdout()).isEqualTo("0\n1\nCUBLAS_STATUS_NOT_INITIALIZED\n");
    assertThat(run.in("query").layer("java")).isEmpty();
    for (String request : List.of("status", "exception")) {
      assertThat(run.call(request, "jcuda", "JCublas2.cublasSscal").text("error.type"))
          .isEqualTo("CUBLAS_STATUS_NOT_INITIALIZED");
    }
  }

  /** It unpacks 800 MB each time that it starts, so it runs on one JDK. */
  @Test
  void cudf() {
    Requests run =
        Requests.of(RealDriver.beneath(Requests.withJars(Jdk.JDK17, "CudfApp", "cudf"), 13));

    assertThat(run.call("read", "cudf", "Table.readCSV").text("error.type"))
        .startsWith("ai.rapids.cudf.Cuda")
        .isEqualTo(run.result().stdout().strip());
    assertThat(run.in("read").layer("api").where(Span::failed).names()).contains("cuInit");
  }

  @Test
  void onnxRuntimesGpuBuild() {
    Jvm jvm = Requests.withJars(Jdk.JDK17, "OnnxGpuApp", "onnxruntime-gpu", model());
    Requests run =
        Requests.of(RealDriver.beneath(jvm, 12, Folders.installed("cublas").resolve("lib")));

    assertThat(run.result().stdout()).contains("CUDA failure");
    Span start = run.in("provider").layer("api").named("cuInit").single();
    assertThat(start.failed()).isTrue();
    assertThat(start.text("code.file.path")).isEqualTo("OnnxGpuApp.java");
    assertThat(run.call("load", "onnxruntime", "OrtEnvironment.createSession").failed()).isTrue();
  }

  /** DJL would otherwise report its use, and ask the cloud which machine this is. */
  private static Jvm embedding(Jdk jdk) {
    return Requests.withJars(jdk, "EmbeddingApp", "djl", model())
        .env("DJL_OFFLINE", true)
        .env("OPT_OUT_TRACKING", true);
  }

  private static Path model() {
    return Folders.installed("all-MiniLM-L6-v2").resolve("model_quantized.onnx");
  }
}
