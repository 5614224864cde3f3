package io.gpuspan.e2e.cuda;

import static jcuda.driver.JCudaDriver.*;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.demo.CudaSaxpy;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.ReportJson;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import io.gpuspan.e2e.Spans;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaError;
import jcuda.runtime.cudaMemcpyKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The real JCuda, on the test double of the driver and on NVIDIA's libraries without a GPU. */
class JCudaIT {
  @ParameterizedTest
  @CsvSource({"JDK17, cupti", "JDK25, cupti", "JDK17, events", "JDK25, events"})
  void theDemosKernelHangsBeneathItsJavaLine(Jdk jdk, String timedBy) {
    Result result =
        CudaDouble.beneath(Jvm.app(jdk, CudaSaxpy.class), jdk == Jdk.JDK17 ? 12 : 13)
            .option("cupti", timedBy.equals("cupti"))
            .run()
            .assertSuccess();
    Spans spans = result.spans().assertContract();

    assertThat(result.stdout()).contains("correct");
    assertThat(result.notices()).isEmpty();
    Span kernel = spans.layer("device").named("saxpy").single();
    assertThat(kernel.numbers("gpu.kernel.grid_size")).containsExactly(1L << 20, 1L, 1L);
    assertThat(kernel.numbers("gpu.kernel.workgroup_size")).containsExactly(256L, 1L, 1L);
    assertThat(kernel.text("gpu.api")).isEqualTo("cuda");
    assertThat(kernel.text("gpuspan.timed_by")).isEqualTo(timedBy);
    assertThat(kernel.parent().name()).isEqualTo("cuLaunchKernel");
    Span java = kernel.parent().parent();
    assertThat(java.attributes())
        .containsEntry("gpu.binding", "jcuda")
        .containsEntry("gpu.kernel.name", "saxpy")
        .containsEntry("code.function.name", CudaSaxpy.class.getName() + ".main");

    Spans copies = spans.layer("device").operation("copy");
    assertThat(copies.names())
        .containsExactly("copy host→device", "copy host→device", "copy device→host");
    assertThat(copies).allMatch(copy -> copy.traceId().equals(kernel.traceId()));
    assertThat(spans.layer("java").operation("build")).hasSize(1);
    assertThat(spans.names()).noneMatch(name -> name.contains("cuDeviceGet"));
  }

  @ParameterizedTest
  @CsvSource({"12, true", "13, true", "13, false"})
  void theMetricsCountTheDemosWork(int major, boolean cupti) {
    Jvm jvm = CudaDouble.beneath(Jvm.app(Jdk.JDK17, CudaSaxpy.class), major);
    Result result = jvm.option("cupti", cupti).withMetrics().run().assertSuccess();

    assertThat(result.metrics().named("gpu.kernel.duration").count()).isEqualTo(1);
    assertThat(result.metrics().named("gpu.copy.size").total()).isEqualTo(3 << 22);
    assertThat(result.metrics().named("gpu.memory.allocated").total()).isZero();
    assertThat(result.metrics().named("gpuspan.dropped").total()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"true", "false"})
  void theProfileCountsWhatTheSpansShow(boolean cupti) {
    ReportJson.assertProfileAgreesWithSpans(
        () -> CudaDouble.beneath(Jvm.app(Jdk.JDK17, CudaSaxpy.class), 13).option("cupti", cupti));
  }

  @Test
  void eventsTimeTheKernelsWhenAnotherProfilerHasCupti() {
    Result result =
        CudaDouble.beneath(Jvm.app(Jdk.JDK17, CudaSaxpy.class), 12)
            .option("cupti", true)
            .env("CUDA_DOUBLE_TAKEN", 1)
            .run()
            .assertSuccess();

    assertThat(result.notices()).singleElement().asString().contains("taken by another profiler");
    assertThat(result.spans().layer("device").named("saxpy").single().text("gpuspan.timed_by"))
        .isEqualTo("events");
  }

  static final class DriverErrors {
    public static void main(String[] args) {
      cuInit(0);
      System.out.println(cuDeviceGet(new CUdevice(), 7));
      JCudaDriver.setExceptionsEnabled(true);
      try {
        cuMemAlloc(new CUdeviceptr(), 1L << 40);
      } catch (CudaException e) {
        System.out.println(e.getMessage());
      }
      JCudaDriver.setExceptionsEnabled(false);

      CUmodule module = new CUmodule();
      CUfunction churn = new CUfunction();
      CUdeviceptr values = new CUdeviceptr();
      cuModuleLoadData(module, ".entry churn(");
      cuModuleGetFunction(churn, module, "churn");
      cuMemAlloc(values, 4);
      Pointer arguments = Pointer.to(Pointer.to(values), Pointer.to(new int[] {Integer.MAX_VALUE}));
      cuLaunchKernel(churn, 1, 1, 1, 1, 1, 1, 0, null, arguments, null);
      System.out.println(CUresult.stringFor(cuStreamQuery(new CUstream())));
    }
  }

  @Test
  void driverErrorsHaveTheirNamesWithAndWithoutExceptions() {
    Result result =
        CudaDouble.beneath(Jvm.app(Jdk.JDK17, DriverErrors.class), 12).option("cupti", true).run();
    Spans failed = result.assertSuccess().spans().assertContract().where(Span::failed);

    assertThat(result.stdout()).isEqualTo("101\nCUDA_ERROR_OUT_OF_MEMORY\nCUDA_ERROR_NOT_READY\n");
    assertThat(failed.layer("java"))
        .extracting(span -> span.text("error.type"))
        .containsExactly("CUDA_ERROR_INVALID_DEVICE", "CUDA_ERROR_OUT_OF_MEMORY");
    assertThat(failed.layer("api").single().text("error.type"))
        .isEqualTo("CUDA_ERROR_OUT_OF_MEMORY");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aKernelThatOutlastsTheJvmIsCountedAsUnfinished(boolean cupti) {
    Jvm jvm = CudaDouble.beneath(Jvm.app(Jdk.JDK17, DriverErrors.class), 12);
    Result result = jvm.option("cupti", cupti).withMetrics().run().assertSuccess();

    assertThat(result.metrics().named("gpuspan.dropped").with("reason", "unfinished").total())
        .isEqualTo(1);
  }

  static final class RuntimeErrors {
    public static void main(String[] args) {
      System.out.println(cudaError.stringFor(JCuda.cudaMalloc(new Pointer(), 1024)));
      JCuda.cudaGetLastError();
      JCuda.setExceptionsEnabled(true);
      try {
        Pointer host = Pointer.to(new int[1]);
        JCuda.cudaMemcpy(host, new Pointer(), 4, cudaMemcpyKind.cudaMemcpyDeviceToHost);
      } catch (CudaException e) {
        System.out.println(e.getMessage());
      }
    }
  }

  /** JCuda's runtime is linked statically, and loads the driver itself. So does the real CUPTI. */
  @Test
  void theRealRuntimeAndCuptiFailCleanlyOnADriverThatIsNone() {
    Result result =
        CudaDouble.beneath(Jvm.app(Jdk.JDK17, RuntimeErrors.class), 12)
            .env("CUDA_HOME", Folders.installed("cuda-12.9"))
            .option("cupti", true)
            .run()
            .assertSuccess();
    Spans failed = result.spans().assertContract().layer("java").where(Span::failed);

    assertThat(result.notices())
        .singleElement()
        .asString()
        .contains("CUPTI did not start: CUPTI_ERROR_NOT_INITIALIZED");
    assertThat(failed).extracting(Span::operation).containsExactly("alloc", "copy");
    assertThat(failed)
        .extracting(span -> span.text("error.type"))
        .containsExactlyElementsOf(result.stdout().lines().toList())
        .allMatch(type -> type.matches("cudaError[A-Z]\\w+"));
  }

  static final class RuntimeCopies {
    public static void main(String[] args) {
      Pointer host = Pointer.to(new int[1]);
      JCuda.cudaMemcpy(new Pointer(), host, 4, cudaMemcpyKind.cudaMemcpyHostToDevice);
      JCuda.cudaMemcpy(new Pointer(), new Pointer(), 4, cudaMemcpyKind.cudaMemcpyDeviceToDevice);
      JCuda.cudaMemcpy(host, new Pointer(), 4, cudaMemcpyKind.cudaMemcpyDeviceToHost);
      JCuda.cudaMemcpy(new Pointer(), host, 4, cudaMemcpyKind.cudaMemcpyHostToDevice);
    }
  }

  @Test
  void aCopyEndsItsBatchOnlyIfItIsADownload() {
    Jvm jvm = CudaDouble.beneath(Jvm.app(Jdk.JDK17, RuntimeCopies.class), 12);
    Spans copies = jvm.run().assertSuccess().spans().layer("java").operation("copy");

    String first = copies.iterator().next().traceId();
    assertThat(copies)
        .extracting(copy -> copy.traceId().equals(first))
        .containsExactly(true, true, true, false);
  }

  @Test
  void theDemoExplainsThatItNeedsAGpu() throws IOException {
    Jvm demo = Jvm.app(Jdk.JDK17, CudaSaxpy.class);
    Path toolkit = Folders.installed("cuda-13.2");
    Files.createSymbolicLink(
        demo.folder().resolve("libcuda.so.1"),
        toolkit.resolve("targets/x86_64-linux/lib/stubs/libcuda.so"));
    Result result =
        demo.env("LD_LIBRARY_PATH", demo.folder())
            .env("CUDA_HOME", toolkit)
            .option("cupti", true)
            .run()
            .assertExit(1);

    assertThat(result.stderr())
        .contains("This demo needs an NVIDIA GPU and its driver: CUDA_ERROR_STUB_LIBRARY");
    assertThat(result.notices()).singleElement().asString().contains("needs a working driver");
  }
}
