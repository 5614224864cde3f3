package io.gpuspan.e2e.check;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.cuda.CudaDouble;
import io.gpuspan.e2e.rocm.AmdOpenCl;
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

    assertThat(result.stdout())
        .contains(
            "cuda: CUDA test double", "cuda with CUPTI: CUDA test double", "opencl: ", "PASSED");
    for (String subject :
        List.of("results", "counts", "nesting", "copies", "times", "identity", "stall", "leak")) {
      assertThat(result.stdout().lines().filter(line -> line.startsWith("  PASS  " + subject)))
          .hasSizeGreaterThanOrEqualTo(3);
    }
    for (String subject : List.of("streams", "graph")) {
      assertThat(result.stdout().lines().filter(line -> line.startsWith("  PASS  " + subject)))
          .hasSize(2);
    }
    assertThat(result.stdout())
        .contains("PASS  default   without CUPTI there are 142 of 142 kernels")
        .contains("PASS  identity  index 0, UUID GPU-a0a1a2a3-", "PCI id 0000:3b:00.0")
        .contains("PASS  identity  index 1, UUID GPU-b0b1b2b3-", "PCI id 0000:3c:00.0");
    String folder = result.stdout().substring(result.stdout().lastIndexOf(" in ") + 4).strip();
    assertThat(result.stdout()).startsWith(Files.readString(Path.of(folder, "report.txt")));
  }

  @Test
  void failsAndSaysWhyWhenKernelsGoUntraced() {
    Map<String, String> environment = new HashMap<>(CudaDouble.environment(12));
    environment.put("CUDA_DOUBLE_CUPTI_VERSION", "130000");

    assertThat(run(environment, "cuda").assertExit(1).stdout())
        .contains("PASS  results", "FAIL  counts", "CUPTI 13.0 can crash", "FAILED");
  }

  /** The loader would start both drivers in any process that saw both. */
  @Test
  void goesOnPastDriversThatCrash() throws IOException {
    Path vendors = Folders.fresh("vendors");
    Path source = vendors.resolve("crash.c");
    Files.writeString(
        source,
        "#include <signal.h>\n__attribute__((constructor)) void crash(void) { raise(SIGKILL); }\n");
    Path library = vendors.resolve("libcrash.so");
    Child.run("gcc", "-shared", "-fPIC", "-o", library, source).assertSuccess();
    Files.writeString(vendors.resolve("crash.icd"), library + "\n");
    Files.copy(Path.of("/etc/OpenCL/vendors/pocl.icd"), vendors.resolve("pocl.icd"));
    Map<String, String> environment = new HashMap<>(CudaDouble.environment(12));
    environment.put("CUDA_DOUBLE_INIT", "crash");
    environment.put("OCL_ICD_VENDORS", vendors.toString());

    assertThat(run(environment, "cuda", "opencl").assertExit(1).stdout())
        .containsSubsequence(
            "\ncuda\n  FAIL  run       without the agent, the workload exited with 137",
            "\ncuda with CUPTI\n  FAIL",
            "\nopencl (crash.icd)\n  FAIL  run       without the agent, the workload exited with 137",
            "\nopencl: ",
            "PASS  counts",
            "FAILED. Devices checked: 1, failures: 3");
  }

  @Test
  void goesOnPastADriverThatHangs() {
    Map<String, String> environment = new HashMap<>(CudaDouble.environment(12));
    environment.put("CUDA_DOUBLE_INIT", "hang");
    environment.put("OCL_ICD_VENDORS", Folders.fresh("no-vendors").toString());

    assertThat(run(environment, "--time-limit=2", "cuda", "opencl").assertExit(1).stdout())
        .containsSubsequence("\ncuda\n", "the workload hung for 2 s", "\nopencl", "FAILED");
  }

  /** The stand-in for AMD's kernel driver runs no kernels, and the check must notice. */
  @Test
  void followsHipDownToTheIoctls() {
    Map<String, String> environment =
        overStandIn("LD_LIBRARY_PATH", Folders.installed("rocm-6.3.3") + "/lib");

    assertThat(run(environment, "hip").assertExit(1).stdout())
        .contains("FAIL  results   are wrong, and without the agent too")
        .contains("PASS  counts", "PASS  nesting", "PASS  copies", "PASS  driver", "PASS  leak");
  }

  @Test
  void followsAnAparapiRequestThroughAmdsOpenCl() throws IOException {
    // This OpenCL needs its own glibc, so a copy of the bundle starts Java through that one's
    // loader.
    Path bundle = elsewhere.resolve("for-amd");
    Child.run("cp", "-r", launcher.getParent(), bundle).assertSuccess();
    Path java = bundle.resolve("java/bin/java");
    Path real = Files.move(java, java.resolveSibling("real"));
    String loader = Stream.of(AmdOpenCl.LOADER).map(Object::toString).collect(joining(" "));
    Files.writeString(java, "#!/bin/sh\nexec %s %s \"$@\"\n".formatted(loader, real));
    assertThat(java.toFile().setExecutable(true)).isTrue();
    Map<String, String> environment = overStandIn("OCL_ICD_VENDORS", AmdOpenCl.VENDORS.toString());

    assertThat(run(bundle.resolve("run"), environment, "opencl").assertExit(1).stdout())
        .contains("FAIL  results   are wrong, and without the agent too")
        .contains("PASS  counts", "PASS  nesting", "PASS  copies", "PASS  times", "PASS  driver")
        .contains("PASS  request", "PASS  identity", "PASS  leak");
  }

  private static Map<String, String> overStandIn(String variable, String value) {
    Child.run("make", "-C", Folders.ROOT.resolve("verification/src/test/c"), "standin")
        .assertSuccess();
    Path standIn = Folders.TARGET.resolve("rocm");
    return Map.of(
        variable,
        value,
        "LD_PRELOAD",
        standIn + "/libkfd-standin.so",
        "KFD_STANDIN_TOPOLOGY",
        standIn + "/topology");
  }

  @Test
  void refusesAnUnknownArgument() {
    assertThat(run(Map.of(), "vulkan").assertExit(2).stderr()).contains("unknown argument: vulkan");
  }

  private static Result run(Map<String, String> variables, String... apis) {
    return run(launcher, variables, apis);
  }

  private static Result run(Path launcher, Map<String, String> variables, String... apis) {
    Map<String, String> environment = new HashMap<>(variables);
    environment.put("TMPDIR", Folders.fresh("tmp").toString());
    Object[] command = Stream.concat(Stream.of(launcher, "--quick"), Stream.of(apis)).toArray();
    try (Child child = Child.start(environment, command)) {
      return child.await();
    }
  }
}
