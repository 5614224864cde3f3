package io.gpuspan.e2e.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.bytedeco.cuda.global.cudart.*;

import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import io.gpuspan.e2e.Spans;
import org.bytedeco.cuda.cudart.CUfunc_st;
import org.bytedeco.cuda.cudart.CUmod_st;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;

/**
 * JavaCPP's real CUDA preset, on the test double, whose functions come before the real runtime's.
 */
class JavaCppCudaIT {
  static final class App {
    public static void main(String[] args) {
      cuInit(0);
      CUmod_st module = new CUmod_st();
      CUfunc_st kernel = new CUfunc_st();
      cuModuleLoadData(module, new BytePointer(".entry _Z5scalePf("));
      cuModuleGetFunction(kernel, module, "_Z5scalePf");
      long[] memory = {0};
      cuMemAlloc(memory, 8);
      IntPointer host = new IntPointer(new int[] {4, 2});
      cuMemcpyHtoD(memory[0], host, 8);
      PointerPointer<?> none = null;
      cuLaunchKernel(kernel, 2, 1, 1, 32, 1, 1, 0, null, none, none);
      cuMemcpyDtoH(host, memory[0], 8);

      System.out.println(cuMemAlloc(memory, 1L << 40));
      System.out.println(cudaGetErrorName(cudaMalloc(new Pointer(), 1L << 40)).getString());
    }
  }

  @OnEachJdk
  void tracesBothApis(Jdk jdk) {
    String libraries =
        CudaDouble.environment(13).get("LD_LIBRARY_PATH")
            + ":"
            + Folders.installed("cuda-13.2").resolve("targets/x86_64-linux/lib");
    Result result =
        CudaDouble.beneath(Jvm.app(jdk, App.class), 13)
            .env("LD_LIBRARY_PATH", libraries)
            .option("cupti", true)
            .run()
            .assertSuccess();
    Spans spans = result.spans().assertContract();

    Span java = spans.layer("device").named("scale(float*)").single().parent().parent();
    assertThat(java.attributes())
        .containsEntry("gpu.binding", "javacpp")
        .containsEntry("gpu.operation", "launch")
        .containsEntry("code.function.name", App.class.getName() + ".main");
    assertThat(spans.layer("device").operation("copy")).hasSize(2);
    assertThat(result.stdout()).isEqualTo("2\ncudaErrorMemoryAllocation\n");
    assertThat(spans.layer("java").where(Span::failed))
        .extracting(span -> span.text("error.type"))
        .containsExactly("CUDA_ERROR_OUT_OF_MEMORY", "cudaErrorMemoryAllocation");
    assertThat(result.notices()).isEmpty();
  }
}
