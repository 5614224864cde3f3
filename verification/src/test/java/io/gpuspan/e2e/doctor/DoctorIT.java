package io.gpuspan.e2e.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.GrpcReceiver;
import io.gpuspan.e2e.HttpReceiver;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.cuda.CudaDouble;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@code doctor} on a machine with PoCL, and on the same with something broken. */
class DoctorIT {
  @OnEachJdk
  void findsEveryLayerWorkingAndSendsNothingUnasked(Jdk jdk) {
    try (HttpReceiver receiver = new HttpReceiver()) {
      Path temporary = Folders.fresh("temporary files");
      Result result =
          Jvm.command(jdk, "doctor")
              .flags("-Djava.io.tmpdir=" + temporary)
              .env("GPUSPAN_ENDPOINT", receiver.url())
              .env("OTEL_EXPORTER_OTLP_ENDPOINT", receiver.url())
              .env("GPUSPAN_LAYERS", "java")
              .env("OCL_ICD_VENDORS", "pocl.icd")
              .run()
              .assertSuccess();

      assertThat(words(result))
          .containsPattern("ok Java .* " + jdk.version() + "[.+]")
          .contains("ok native library loads", "pocl.icd: libpocl", "ok kernel ran on ")
          .contains("ok java layer", "ok api layer", "ok device layer 2 spans")
          .contains("none driver layer", "none not traced Vulkan", "gpuspan can trace OpenCL")
          .doesNotContain("FAIL", "endpoint");
      assertThat(result.stderr()).isEmpty();
      assertThat(receiver.requests()).isEmpty();
      assertThat(temporary).isEmptyDirectory();
    }
  }

  @Test
  void namesBrokenIcdsAndAcceptsTheEndpoint() throws IOException {
    Path vendors = Folders.fresh("vendors");
    Files.writeString(vendors.resolve("gone.icd"), "libgone.so\n");
    Files.writeString(vendors.resolve("windows.icd"), "libpocl.so.2\r\n");
    try (HttpReceiver receiver = new HttpReceiver()) {
      Jvm doctor = Jvm.command(Jdk.JDK17, "doctor", "--endpoint", receiver.url());
      Result result = doctor.env("OCL_ICD_VENDORS", vendors).run();

      assertThat(words(result))
          .contains("gone.icd: libgone.so: cannot open", "a Windows line ending")
          .contains("no OpenCL platform has a device", "pocl-opencl-icd")
          .contains("ok endpoint can send spans to " + receiver.url());
      assertThat(result.exitStatus()).isEqualTo(words(result).contains("can trace") ? 0 : 1);
      assertThat(receiver.requests()).singleElement().matches(r -> r.path().equals("/v1/traces"));
      assertThat(receiver.spans()).isEmpty();
    }
  }

  @Test
  void explainsAnUnusableTemporaryFolderAndARefusingEndpoint() {
    try (HttpReceiver receiver = new HttpReceiver().answer(401, Duration.ZERO)) {
      Jvm doctor = Jvm.command(Jdk.JDK17, "doctor", "--endpoint", receiver.url());
      Result result = doctor.flags("-Dgpuspan.tmpdir=" + doctor.folder().resolve("absent")).run();

      assertThat(words(result.assertExit(1)))
          .contains("FAIL native library cannot write to", "-Dgpuspan.tmpdir=FOLDER")
          .contains("ok java layer", "FAIL api layer no spans", "FAIL device layer no spans")
          .contains("HTTP 401", "OTEL_EXPORTER_OTLP_HEADERS");
    }
  }

  @Test
  void checksAGrpcEndpoint() {
    try (GrpcReceiver receiver = new GrpcReceiver()) {
      Jvm doctor = Jvm.command(Jdk.JDK25, "doctor", "--endpoint", receiver.url());
      // On another system it tries no API, which keeps this short.
      doctor.flags("-Dos.name=FreeBSD").env("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc");

      assertThat(words(doctor.run().assertSuccess()))
          .contains("layers need Linux", "ok endpoint can send spans to " + receiver.url());
      assertThat(receiver.requests()).hasSize(1);
    }
  }

  @Test
  void explainsHavingNoTemporaryFolderAtAll() {
    Jvm doctor = Jvm.command(Jdk.JDK17, "doctor");
    Path absent = doctor.folder().resolve("absent");

    assertThat(words(doctor.flags("-Djava.io.tmpdir=" + absent).run().assertExit(1)))
        .contains("FAIL temp folder cannot write to " + absent, "-Dgpuspan.tmpdir=FOLDER");
  }

  @Test
  void namesTheModuleThatASmallRuntimeLacks() {
    Jvm doctor = Jvm.command(Jdk.JDK17, "doctor").flags("--limit-modules=java.instrument");

    assertThat(words(doctor.run().assertExit(1)))
        .contains("FAIL Java this runtime lacks java.logging");
  }

  @Test
  void leavesNothingBehindWhenEndedDuringAHang() throws IOException {
    Path temporary = Folders.fresh("temporary");
    Jvm doctor =
        Jvm.command(Jdk.JDK17, "doctor")
            .flags("-Djava.io.tmpdir=" + temporary)
            .env("LD_LIBRARY_PATH", brokenDrivers());
    try (Child child = doctor.start()) {
      ProcessHandle parent = ProcessHandle.of(child.pid()).orElseThrow();
      child.awaitThat("it tries CUDA", () -> parent.children().anyMatch(DoctorIT::triesCuda));
      List<ProcessHandle> trials = parent.children().toList();
      Result result = child.terminate();

      assertThat(trials).noneMatch(ProcessHandle::isAlive);
      assertThat(temporary).isDirectoryNotContaining("glob:**/gpuspan-doctor-*");
      assertThat(result.stdout()).doesNotContain("CUDA");
    }
  }

  private static boolean triesCuda(ProcessHandle process) {
    return process.info().commandLine().orElse("").contains("--probe=CUDA");
  }

  private static Path brokenDrivers() throws IOException {
    Path source = Path.of("src/test/c/doctor/broken_driver.c").toAbsolutePath();
    Result built = Child.run("gcc", "-shared", "-fPIC", "-o", "libOpenCL.so.1", source);
    Path folder = built.assertSuccess().folder();
    Files.copy(folder.resolve("libOpenCL.so.1"), folder.resolve("libcuda.so.1"));
    return folder;
  }

  @Test
  void outlivesDriversThatCrashOrHang() throws IOException {
    Jvm doctor =
        Jvm.command(Jdk.JDK17, "doctor", "--timeout", 20).env("LD_LIBRARY_PATH", brokenDrivers());
    assertThat(words(doctor.run().assertExit(1)))
        .containsPattern("FAIL test run the JVM died .*libOpenCL.so.1.* clGetPlatformIDs")
        .contains("FAIL test run no answer after 20 s");
  }

  @Test
  void tracesCudaOnItsStandIn() {
    Jvm doctor = Jvm.command(Jdk.JDK17, "doctor");
    CudaDouble.environment(12).forEach(doctor::env);

    assertThat(words(doctor.run().assertSuccess()))
        .contains("ok driver CUDA 12.9", "ok CUPTI API version", "OpenCL and CUDA")
        .contains("ok device layer 1 span");
  }

  @Test
  void cudaNeedsNoCupti() {
    Jvm doctor = Jvm.command(Jdk.JDK17, "doctor").env("CUDA_DOUBLE_TAKEN", 1);
    CudaDouble.environment(12).forEach(doctor::env);

    assertThat(words(doctor.run().assertSuccess()))
        .contains("ok device layer 1 span", "none CUPTI CUPTI is taken", "OpenCL and CUDA");
  }

  @Test
  void refusesWrongUsage() {
    assertThat(Jvm.command(Jdk.JDK17, "doctor", "--timeout", 0).run().assertExit(2).stderr())
        .contains("--timeout", "from 1 to 99999");
  }

  /** Returns the report without its padding. */
  private static String words(Result result) {
    return result.stdout().replaceAll(" +", " ");
  }
}
