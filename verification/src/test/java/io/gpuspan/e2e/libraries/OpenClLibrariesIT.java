package io.gpuspan.e2e.libraries;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Span;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Real libraries that run real kernels, on PoCL. The agent is told nothing about them. */
@Tag("libraries")
class OpenClLibrariesIT {
  @OnEachJdk
  void openCv(Jdk jdk) {
    Requests run = Requests.of(openCv(jdk, ":CPU:"));

    assertThat(run.result().stdout()).isEqualTo("22\n");
    Span convert = run.call("convert", "opencv", "opencv_imgproc.cvtColor");
    assertThat(kernels(convert)).containsExactly("RGB2Gray");
    assertThat(convert.attributes()).doesNotContainKey("gpu.used");
    assertThat(run.call("upload", "opencv", "Mat.copyTo").descendants().names())
        .contains("copy host→device");
    assertThat(run.call("download", "opencv", "UMat.copyTo").descendants().names())
        .contains("copy device→host");
    assertThat(run.in("on the host").layer("java")).isEmpty();
  }

  @Test
  void onlyOpenCvsCallOnTheDeviceIsCounted() {
    Requests run = Requests.of(openCv(Jdk.JDK17, ":CPU:").withMetrics());

    assertThat(run.timed("opencv_imgproc.cvtColor")).isEqualTo(1);
  }

  @Test
  void openCvSaysWhenItFallsBackToTheCpu() {
    Requests run = Requests.of(openCv(Jdk.JDK17, "disabled"));

    assertThat(run.result().stdout()).isEqualTo("22\n");
    assertThat(run.call("convert", "opencv", "opencv_imgproc.cvtColor").attributes())
        .containsEntry("gpu.used", false);
  }

  @OnEachJdk
  void clBlast(Jdk jdk) {
    Requests run = Requests.of(Requests.withJars(jdk, "ClBlastApp", "clblast"));

    assertThat(run.result().stdout()).isEqualTo("[3.0, 6.0, 9.0]\n-1008\n");
    assertThat(kernels(run.call("axpy", "clblast", "CLBlast.CLBlastSaxpy")))
        .containsExactly("Xaxpy");
    assertThat(run.call("too long", "clblast", "CLBlast.CLBlastSaxpy").text("error.type"))
        .isEqualTo("CLBlastInsufficientMemoryX");
  }

  /** On JDK 25 it runs on a virtual thread. */
  @OnEachJdk
  void jogAmp(Jdk jdk) {
    Object[] arguments = jdk == Jdk.JDK25 ? new Object[] {"virtual"} : new Object[0];
    Requests run =
        Requests.of(
            Requests.withJars(jdk, "com/jogamp/opencl/demos/JogAmpApp", "jogamp", arguments));

    assertThat(run.result().stdout()).isEqualTo("42.0\n");
    assertThat(run.call("build", "jogamp", "CLProgram.build").children().names())
        .contains("clBuildProgram");
    assertThat(kernels(run.call("launch", "jogamp", "CLCommandQueue.put1DRangeKernel")))
        .containsExactly("twice");
    assertThat(run.in("launch").layer("java").names())
        .containsExactly(
            "CLCommandQueue.put1DRangeKernel",
            "CLCommandQueue.putReadBuffer",
            "CLCommandQueue.finish");
  }

  @OnEachJdk
  void clij2AndClearCl(Jdk jdk) throws IOException {
    Path standIns = Requests.standIns("clij", Folders.installed("clij").resolve("*"));
    Requests run = Requests.of(Requests.withJars(jdk, "ClijApp", "clij").classPath(standIns));

    assertThat(run.result().stdout()).contains("result 42.0\n");
    Span add = run.call("clij2", "clij2", "CLIJ2Ops.addImageAndScalar");
    assertThat(kernels(add)).containsExactly("add_image_and_scalar_2d");
    Span launch = run.call("clearcl", "clearcl", "ClearCLKernel.run");
    assertThat(kernels(launch)).containsExactly("twice");
    assertThat(
            launch
                .children()
                .named("CL.clEnqueueNDRangeKernel")
                .single()
                .number("code.line.number"))
        .isEqualTo(launch.number("code.line.number"));
  }

  private static Jvm openCv(Jdk jdk, String device) {
    Jvm jvm = Requests.withJars(jdk, "OpenCvApp", "opencv");
    return jvm.env("OPENCV_OPENCL_DEVICE", device).env("OPENCV_OPENCL_CACHE_ENABLE", false);
  }

  private static List<String> kernels(Span call) {
    return call.descendants().layer("device").operation("launch").names();
  }
}
