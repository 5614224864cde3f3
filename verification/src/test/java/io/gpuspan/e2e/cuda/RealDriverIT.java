package io.gpuspan.e2e.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import jcuda.Pointer;
import jcuda.driver.JCudaDriver;
import jcuda.runtime.JCuda;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** NVIDIA's own driver library, with no GPU. JCuda's runtime is NVIDIA's, linked statically. */
class RealDriverIT {
  static final class App {
    public static void main(String[] args) {
      System.out.println(
          args[0].equals("JCudaDriver.cuInit")
              ? JCudaDriver.cuInit(0)
              : JCuda.cudaMalloc(new Pointer(), 1024));
    }
  }

  private static Jvm app(int major, String call) {
    Jvm jvm =
        Jvm.app(Jdk.JDK17, App.class, call)
            .env("CUDA_VISIBLE_DEVICES", "")
            .env(
                "LD_LIBRARY_PATH",
                Folders.installed("cuda-driver-" + major).resolve("cuda-compat"));
    // With the right to, the driver would make its device nodes.
    boolean isRoot = System.getProperty("user.name").equals("root");
    return isRoot ? jvm.launcher("setpriv", "--bounding-set", "-mknod") : jvm;
  }

  @ParameterizedTest
  @CsvSource({
    "12, JCudaDriver.cuInit",
    "13, JCudaDriver.cuInit",
    "12, JCuda.cudaMalloc",
    "13, JCuda.cudaMalloc"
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
