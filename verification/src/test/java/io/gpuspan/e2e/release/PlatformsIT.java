package io.gpuspan.e2e.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Spans;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The released jar with PoCL, in a JVM on an old C library, and on AArch64 under qemu-user. */
class PlatformsIT {
  static final class App {
    public static void main(String[] arguments) {
      System.load(arguments[0]);
      System.out.println(System.getProperty("os.arch") + " " + (copy() + named()));
    }

    static int named() {
      return copy();
    }

    static native int copy();
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.17", "2.28"})
  void onAnOldGlibc(String version) {
    Path glibc = sysroot(version, "x86_64").resolve("lib64");
    Path programs = Folders.installed("for-glibc-2.17");
    Jvm jvm =
        app("x86_64", programs.resolve("lib/libOpenCL.so.1"))
            .java(programs.resolve("lib/jvm/bin/java"))
            .launcher(
                glibc.resolve("ld-linux-x86-64.so.2"),
                "--library-path",
                glibc + ":" + programs + "/lib")
            .env("OCL_ICD_VENDORS", programs.resolve("etc/OpenCL/vendors"));

    assertEveryLayer(jvm, "amd64");
  }

  @Test
  void onAarch64() {
    Path root = Folders.installed("arm64");
    Jvm jvm =
        app("aarch64", root.resolve("usr/lib/aarch64-linux-gnu/libOpenCL.so.1"))
            .java(root.resolve("usr/lib/jvm/java-17-openjdk-arm64/bin/java"))
            .launcher("qemu-aarch64", "-L", root)
            .flags("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
            .env("OCL_ICD_VENDORS", root.resolve("etc/OpenCL/vendors"))
            .timeout(Duration.ofMinutes(10));

    assertEveryLayer(jvm, "aarch64");
  }

  private static Path sysroot(String version, String processor) {
    return Folders.installed("glibc-" + version).resolve(processor + "-conda-linux-gnu/sysroot");
  }

  private static Jvm app(String processor, Path openCl) {
    Path root = sysroot("2.17", processor);
    Path include = Jdk.JDK17.home().resolve("include");
    Result built =
        Child.run(
            processor + "-linux-gnu-gcc",
            "-Wall",
            "-Werror",
            "-shared",
            "-fPIC",
            "-o",
            "libcopy.so",
            "-B" + root + "/usr/lib64",
            "-Wl,--sysroot=" + root,
            "-I" + include,
            "-I" + include.resolve("linux"),
            Path.of("src/test/c/opencl/platforms.c").toAbsolutePath(),
            openCl);
    return Jvm.app(Jdk.JDK17, App.class, built.assertSuccess().folder().resolve("libcopy.so"))
        .option("methods", App.class.getName() + "#named");
  }

  private static void assertEveryLayer(Jvm jvm, String processor) {
    Result result = jvm.run().assertSuccess();

    assertThat(result.stdout()).contains(processor + " 84");
    assertThat(result.notices()).isEmpty();
    Spans copies = result.spans().layer("device");
    assertThat(copies)
        .extracting(copy -> copy.parent().name())
        .containsExactly(
            "clEnqueueWriteBuffer",
            "clEnqueueReadBuffer",
            "clEnqueueWriteBuffer",
            "clEnqueueReadBuffer");
    assertThat(copies.get(0).parent().text("code.function.name")).endsWith("App.main");
    assertThat(copies.get(2).ancestor("java").name()).isEqualTo("App.named");
  }
}
