package io.gpuspan.e2e.javacpp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.bytedeco.opencl.global.OpenCL.*;

import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import io.gpuspan.e2e.Spans;
import java.util.Arrays;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.javacpp.SizeTPointer;
import org.bytedeco.opencl._cl_command_queue;
import org.bytedeco.opencl._cl_context;
import org.bytedeco.opencl._cl_device_id;
import org.bytedeco.opencl._cl_kernel;
import org.bytedeco.opencl._cl_mem;
import org.bytedeco.opencl._cl_platform_id;
import org.bytedeco.opencl._cl_program;
import org.junit.jupiter.api.Test;

/** JavaCPP's OpenCL preset, with the loader that it brings, on a real OpenCL driver. */
class JavaCppOpenClIT {
  static final class App {
    private static final PointerPointer<?> NO_EVENTS = null;

    public static void main(String[] args) {
      PointerPointer<_cl_platform_id> platforms = new PointerPointer<>(1);
      PointerPointer<_cl_device_id> devices = new PointerPointer<>(1);
      IntPointer status = new IntPointer(1L);
      clGetPlatformIDs(1, platforms, (IntPointer) null);
      clGetDeviceIDs(
          platforms.get(_cl_platform_id.class), CL_DEVICE_TYPE_ALL, 1, devices, (IntPointer) null);
      _cl_context context = clCreateContext(null, 1, devices, null, null, status);
      _cl_command_queue queue =
          clCreateCommandQueueWithProperties(
              context, devices.get(_cl_device_id.class), null, status);
      PointerPointer<?> source =
          new PointerPointer<>("kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }");
      _cl_program program = clCreateProgramWithSource(context, 1, source, null, status);
      clBuildProgram(program, 1, devices, null, null, null);
      _cl_kernel kernel = clCreateKernel(program, "twice", status);
      _cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 16, null, status);

      int[] numbers = {1, 2, 3, 4};
      IntPointer host = new IntPointer(numbers);
      clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 16, host, 0, NO_EVENTS, NO_EVENTS);
      clSetKernelArg(kernel, 0, 8, new PointerPointer<>(new Pointer[] {buffer}));
      launch(queue, kernel);
      clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 16, host, 0, NO_EVENTS, NO_EVENTS);
      host.get(numbers);
      System.out.println(Arrays.toString(numbers));

      System.out.println(clSetKernelArg(kernel, 9, 4, host));
      System.out.println(clCreateKernel(program, "missing", status) + " " + status.get());
      int[] code = {0};
      System.out.println(clCreateBuffer(context, CL_MEM_READ_WRITE, 0, null, code) + " " + code[0]);
      clReleaseMemObject(buffer);
    }

    private static void launch(_cl_command_queue queue, _cl_kernel kernel) {
      SizeTPointer size = new SizeTPointer(1).put(4);
      clEnqueueNDRangeKernel(queue, kernel, 1, null, size, null, 0, NO_EVENTS, NO_EVENTS);
    }
  }

  @OnEachJdk
  void tracesFromTheJavaLineToTheDevice(Jdk jdk) {
    Result result = app(jdk).run().assertSuccess();
    Spans spans = result.spans().assertContract();

    assertThat(result.stdout()).isEqualTo("[2, 4, 6, 8]\n-49\nnull -46\nnull -61\n");
    assertThat(result.notices()).isEmpty();
    Span kernel = spans.layer("device").named("twice").single();
    assertThat(kernel.parent().name()).isEqualTo("clEnqueueNDRangeKernel");
    assertThat(kernel.parent().parent().attributes())
        .containsEntry("gpu.binding", "javacpp")
        .containsEntry("gpu.operation", "launch")
        .containsEntry("code.function.name", App.class.getName() + ".launch")
        .containsEntry("code.file.path", "JavaCppOpenClIT.java");
    assertThat(spans.layer("device").operation("copy"))
        .hasSize(2)
        .allMatch(copy -> copy.traceId().equals(kernel.traceId()))
        .allMatch(copy -> "copy".equals(copy.ancestor("java").operation()));
    assertThat(spans.layer("api")).allMatch(call -> "java".equals(call.parent().layer()));
    assertErrors(spans);
  }

  @Test
  void theJavaLayerAloneNamesErrorsAndEndsABatchAtABlockingRead() {
    Spans spans = app(Jdk.JDK17).option("layers", "java").run().assertSuccess().spans();

    assertErrors(spans.assertContract());
    assertThat(spans.named("OpenCL.clEnqueueReadBuffer").single().traceId())
        .isEqualTo(spans.named("OpenCL.clEnqueueWriteBuffer").single().traceId())
        .isNotEqualTo(spans.named("OpenCL.clSetKernelArg").single().traceId());
  }

  private static void assertErrors(Spans spans) {
    assertThat(spans.layer("java").where(Span::failed))
        .extracting(span -> span.text("error.type"))
        .containsExactly(
            "CL_INVALID_ARG_INDEX", "CL_INVALID_KERNEL_NAME", "CL_INVALID_BUFFER_SIZE");
    assertThat(spans.layer("java").where(span -> span.name().contains("clSetKernelArg")))
        .hasSize(1);
  }

  private static Jvm app(Jdk jdk) {
    return Jvm.app(jdk, App.class);
  }
}
