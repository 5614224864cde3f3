package io.gpuspan.e2e.rocm;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Result;
import org.junit.jupiter.api.Test;

class DemoIT {
  @Test
  void theScriptSaysWhatItRunsOnAndShowsEveryLayer() {
    Result result =
        Child.run(Folders.ROOT.resolve("scripts/demo"), "--no-build", "--rocm").assertSuccess();

    assertThat(result.stderr()).containsAnyOf("over a stand-in", "Using the AMD GPU");
    assertThat(result.notices()).isEmpty();
    assertThat(result.stdout())
        .containsSubsequence(": correct", "hipMemcpy", "hipModuleLaunchKernel", "saxpy")
        .contains("hsa_amd_memory_", "AMDKFD_IOC_MAP_MEMORY_TO_GPU", "copy host→device");
  }
}
