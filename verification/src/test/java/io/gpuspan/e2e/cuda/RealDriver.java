package io.gpuspan.e2e.cuda;

import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jvm;
import java.nio.file.Path;

/** NVIDIA's own driver library and runtime, with no GPU. */
public final class RealDriver {
  private RealDriver() {}

  /** Has the JVM find those of CUDA 12 or 13. */
  public static Jvm beneath(Jvm jvm, int major) {
    Path toolkit = Folders.installed(major == 12 ? "cuda-12.9" : "cuda-13.2");
    return beneath(jvm, major, toolkit.resolve("targets/x86_64-linux/lib"));
  }

  /** The same with the runtime in another folder. */
  public static Jvm beneath(Jvm jvm, int major, Path runtime) {
    String libraries =
        Folders.installed("cuda-driver-" + major).resolve("cuda-compat") + ":" + runtime;
    jvm.env("CUDA_VISIBLE_DEVICES", "").env("LD_LIBRARY_PATH", libraries);
    // With the right to, the driver would make its device nodes.
    boolean isRoot = System.getProperty("user.name").equals("root");
    return isRoot ? jvm.launcher("setpriv", "--bounding-set", "-mknod") : jvm;
  }
}
