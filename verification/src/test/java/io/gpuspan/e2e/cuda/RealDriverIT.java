package io.gpuspan.e2e.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import jcuda.Pointer;
import jcuda.driver.JCudaDriver;
import jcuda.runtime.JCuda;
import org.bytedeco.cuda.global.cudart;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** JCuda has NVIDIA's runtime linked in, and JavaCPP loads it. */
class RealDriverIT {
  static final class App {
    public static void main(String[] args) {
      System.out.println(
          switch (args[0]) {
            case "JCudaDriver.cuInit" -> JCudaDriver.cuInit(0);
            case "JCuda.cudaMalloc" -> JCuda.cudaMalloc(new Pointer(), 1024);
            default -> cudart.cudaMalloc(new org.bytedeco.javacpp.Pointer(), 1024);
          });
    }
  }

  private static Jvm app(int major, String call) {
    return RealDriver.beneath(Jvm.app(Jdk.JDK17, App.class, call), major);
  }

  @ParameterizedTest
  @CsvSource({
    "12, JCudaDriver.cuInit",
    "13, JCudaDriver.cuInit",
    "12, JCuda.cudaMalloc",
    "13, JCuda.cudaMalloc",
    "13, cudart.cudaMalloc"
  })
  void theDriversFailureHangsBeneathTheJavaCall(int major, String call) {
    Result result = app(major, call).run().assertSuccess();

    assertThat(result.stdout())
        .isNotEqualTo("0\n")
        .isEqualTo(app(major, call).withoutAgent().run().assertSuccess().stdout());
    assertThat(result.notices()).isEmpty();
    Span start = result.spans().assertContract().layer("api").named("cuInit").get(0);
    assertThat(start.text("error.type")).matches("CUDA_ERROR_[A-Z_]+");
    assertThat(start.parent().name()).isEqualTo(call);
  }
}
