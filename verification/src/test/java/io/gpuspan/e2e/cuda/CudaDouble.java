package io.gpuspan.e2e.cuda;

import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jvm;
import java.nio.file.Path;
import java.util.Map;

/** The test double of NVIDIA's driver and CUPTI, from {@code native-hooks/src/test/c/cuda}. */
public final class CudaDouble {
  private static final Path MODULE = Folders.ROOT.resolve("native-hooks");

  static {
    Child.run("make", "--silent", "-C", MODULE, "cuda-doubles").assertSuccess();
  }

  private CudaDouble() {}

  /** Returns the variables that make a process find the double of CUDA 12 or 13, and no other. */
  public static Map<String, String> environment(int major) {
    Path home = MODULE.resolve("target/native/cuda-" + major);
    return Map.of("CUDA_HOME", home.toString(), "LD_LIBRARY_PATH", home + "/lib");
  }

  static Jvm beneath(Jvm jvm, int major) {
    environment(major).forEach(jvm::env);
    return jvm;
  }
}
