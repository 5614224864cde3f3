package io.gpuspan.e2e.rocm;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Spans;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The real ROCr starts doubles of roctracer's library and of its tool, for being loaded. */
class ProfilersIT {
  static final class App {
    public static void main(String[] args) throws Exception {
      System.load(args[0]);
      ExitApp.main(new String[] {"0"});
    }
  }

  /** ROCm 5.2 starts no tool for being loaded. */
  static List<Rocm> releases() {
    return Rocm.tested().stream().filter(rocm -> rocm != Rocm.V5_2_3).toList();
  }

  private static Result beside(String library, Rocm rocm) {
    Result result = rocm.app(App.class, Rocm.BUILT.resolve(library)).run().assertExit(7);
    assertThat(result.stdout()).contains("the user's tool is loaded");
    return result;
  }

  @ParameterizedTest
  @MethodSource("releases")
  void linkingRoctracerCostsNothing(Rocm rocm) {
    Result result = beside("libtracer-double.so", rocm);

    assertThat(result.notices()).isEmpty();
    assertThat(result.stdout()).contains("the user's tool has seen a call");
    Spans spans = result.spans().assertContract();
    assertThat(spans.names()).contains("hsa_queue_create", "hsa_executable_freeze");
    assertThat(spans.layer("device").names()).containsExactly("thread0");
  }

  @ParameterizedTest
  @MethodSource("releases")
  void roctracersToolIsGivenWayTo(Rocm rocm) {
    Result result = beside("libtracer-tool-double.so", rocm);

    assertThat(result.notices())
        .singleElement()
        .asString()
        .contains("another profiler is attached", "libtracer-tool-double.so");
    Spans spans = result.spans().assertContract();
    assertThat(spans.layer("device")).isEmpty();
    assertThat(spans.with("gpu.api", "hsa").names()).containsOnly("hsa_init");
    assertThat(spans.layer("api").names()).contains("hipModuleLaunchKernel");
  }
}
