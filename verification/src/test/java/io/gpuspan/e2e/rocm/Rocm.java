package io.gpuspan.e2e.rocm;

import static java.util.stream.Collectors.joining;

import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;

/** The releases of ROCm that are tested: two of Debian's, and two from conda-forge. */
enum Rocm {
  V5_2_3("5.2.3", Jdk.JDK17),
  V6_1_0("6.1.0", Jdk.JDK25),
  V6_3_3("6.3.3", Jdk.JDK17),
  V7_2_4("7.2.4", Jdk.JDK17);

  /** For {@code @MethodSource}. */
  static final String TESTED = "io.gpuspan.e2e.rocm.Rocm#tested";

  static final Path BUILT = Folders.TARGET.resolve("rocm");
  static final long KERNEL_NS = 200_000;

  static {
    String releases = tested().stream().map(rocm -> rocm.release).collect(joining(" "));
    Path sources = Folders.ROOT.resolve("verification/src/test/c");
    Child.run("make", "-C", sources, "tests", "ROCM_RELEASES=" + releases).assertSuccess();
  }

  private final String release;
  private final Jdk jdk;

  Rocm(String release, Jdk jdk) {
    this.release = release;
    this.jdk = jdk;
  }

  /** The last one is for {@code scripts/test upcoming}. */
  static List<Rocm> tested() {
    return isUpcoming() ? List.of(V7_2_4) : List.of(V5_2_3, V6_1_0, V6_3_3);
  }

  static boolean isUpcoming() {
    return Boolean.getBoolean("rocm.upcoming");
  }

  static Rocm newest() {
    return Collections.max(tested());
  }

  boolean hasSharedHsakmt() {
    return compareTo(V6_3_3) < 0;
  }

  private Path libraries() {
    return Folders.installed("rocm-" + release).resolve("lib");
  }

  Path ownLibrary() {
    return BUILT.resolve("libown-" + release + ".so");
  }

  /** The releases share the JDKs out between them. */
  Jvm app(Class<?> main, Object... arguments) {
    return onStandIn(Jvm.app(jdk, main, arguments));
  }

  /** The system property {@code kernels} names the code object. */
  Jvm onStandIn(Jvm jvm) {
    if (this == V7_2_4) {
      jvm.launcher(loaderIn(libraries()));
      jvm.flags("-Djna.library.path=" + libraries());
    } else if (this != V5_2_3) {
      jvm.env("LD_LIBRARY_PATH", libraries());
    }
    return overStandIn(jvm);
  }

  /**
   * For a release that needs the glibc that came with it, which the JVM's children must not get.
   */
  static Object[] loaderIn(Path libraries) {
    return new Object[] {libraries.resolve("ld-linux-x86-64.so.2"), "--library-path", libraries};
  }

  static Jvm overStandIn(Jvm jvm) {
    return jvm.flags(
            "--enable-native-access=ALL-UNNAMED", "-Dkernels=" + BUILT.resolve("kernels.hsaco"))
        .env("LD_PRELOAD", BUILT.resolve("libkfd-standin.so"))
        .env("KFD_STANDIN_TOPOLOGY", BUILT.resolve("topology"))
        .env("KFD_STANDIN_KERNEL_US", KERNEL_NS / 1000)
        .env("KFD_STANDIN_LOG", jvm.folder().resolve(DriverLog.FILE));
  }
}
