package io.gpuspan.e2e.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.cuda.CudaDouble;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Packs the bundle and runs it outside the checkout. With --quick it passes no verdict on speed.
 */
class GpuCheckIT {
  @TempDir static Path elsewhere;
  private static Path launcher;

  @BeforeAll
  static void packAndUnpack() throws IOException {
    Path archive = elsewhere.resolve("bundle.tar.gz");
    Child.run(Folders.ROOT.resolve("scripts/gpu-check"), "--no-build", "--pack=" + archive)
        .assertSuccess();
    assertThat(Files.size(archive)).isLessThan(50_000_000);
    Path folder = Files.createDirectory(elsewhere.resolve("my downloads, 2"));
    Child.run("tar", "-C", folder, "-xf", archive).assertSuccess();
    launcher = folder.resolve("gpu-check/run");
  }

  @Test
  void passesOnOpenClAndOnTheCudaDouble() throws IOException {
    Result result = run(CudaDouble.environment(12), "cuda", "opencl").assertSuccess();

    assertThat(result.stdout()).contains("cuda: CUDA test double", "opencl: ", "PASSED");
    for (String subject : List.of("results", "counts", "nesting", "copies", "times")) {
      assertThat(result.stdout().lines().filter(line -> line.startsWith("  PASS  " + subject)))
          .hasSizeGreaterThanOrEqualTo(2);
    }
    String folder = result.stdout().substring(result.stdout().lastIndexOf(" in ") + 4).strip();
    assertThat(result.stdout()).startsWith(Files.readString(Path.of(folder, "report.txt")));
  }

  @Test
  void failsAndSaysWhyWhenKernelsGoUntraced() {
    Map<String, String> environment = new HashMap<>(CudaDouble.environment(12));
    environment.put("CUDA_DOUBLE_TAKEN", "1");

    assertThat(run(environment, "cuda").assertExit(1).stdout())
        .contains("PASS  results", "FAIL  counts", "CUPTI is taken by another profiler", "FAILED");
  }

  /** The stand-in for AMD's kernel driver runs no kernels, and the check must notice. */
  @Test
  void followsHipDownToTheIoctls() {
    Child.run("make", "-C", Folders.ROOT.resolve("verification/src/test/c"), "tests")
        .assertSuccess();
    Path standIn = Folders.TARGET.resolve("rocm");
    Map<String, String> environment =
        Map.of(
            "LD_LIBRARY_PATH", Folders.installed("rocm-6.3.3") + "/lib",
            "LD_PRELOAD", standIn + "/libkfd-standin.so",
            "KFD_STANDIN_TOPOLOGY", standIn + "/topology");

    assertThat(run(environment, "hip").assertExit(1).stdout())
        .contains("FAIL  results   are wrong, and without the agent too")
        .contains("PASS  counts", "PASS  nesting", "PASS  copies", "PASS  driver");
  }

  @Test
  void refusesAnUnknownArgument() {
    assertThat(run(Map.of(), "vulkan").assertExit(2).stderr()).contains("unknown argument: vulkan");
  }

  private static Result run(Map<String, String> variables, String... apis) {
    Map<String, String> environment = new HashMap<>(variables);
    environment.put("TMPDIR", Folders.fresh("tmp").toString());
    Object[] command = Stream.concat(Stream.of(launcher, "--quick"), Stream.of(apis)).toArray();
    try (Child child = Child.start(environment, command)) {
      return child.await();
    }
  }
}
