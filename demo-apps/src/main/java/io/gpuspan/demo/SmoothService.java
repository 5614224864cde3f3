package io.gpuspan.demo;

import static org.jocl.CL.CL_DEVICE_TYPE_ALL;
import static org.jocl.CL.CL_MEM_READ_WRITE;
import static org.jocl.CL.clBuildProgram;
import static org.jocl.CL.clCreateBuffer;
import static org.jocl.CL.clCreateCommandQueueWithProperties;
import static org.jocl.CL.clCreateContext;
import static org.jocl.CL.clCreateKernel;
import static org.jocl.CL.clCreateProgramWithSource;
import static org.jocl.CL.clEnqueueNDRangeKernel;
import static org.jocl.CL.clEnqueueReadBuffer;
import static org.jocl.CL.clEnqueueWriteBuffer;
import static org.jocl.CL.clGetDeviceIDs;
import static org.jocl.CL.clGetPlatformIDs;
import static org.jocl.CL.clReleaseKernel;
import static org.jocl.CL.clReleaseProgram;
import static org.jocl.CL.clSetKernelArg;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import java.io.IOException;
import java.util.Arrays;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_platform_id;
import org.jocl.cl_program;

/**
 * JOCL: the two releases of docs/how-to/slow-request.md. A request smooths a signal, and one in
 * eight asks for an unusual radius. The first release compiles that radius into a kernel of its
 * own. With the argument {@code fixed}, one kernel takes the radius as an argument.
 */
public final class SmoothService {
  private static final int REQUESTS = 120;
  private static final int SIZE = 1 << 18;
  private static final int USUAL_RADIUS = 8;
  private static final String[] SOURCE = {
    """
    kernel void smooth(global const int *in, global int *out, int radius) {
      int at = get_global_id(0), last = get_global_size(0) - 1, sum = 0;
      for (int i = -RADIUS; i <= RADIUS; i++) sum += in[clamp(at + i, 0, last)];
      out[at] = sum / (2 * RADIUS + 1);
    }
    """
  };

  private final boolean isFixed;
  private final cl_context context;
  private final cl_command_queue queue;
  private final cl_mem in;
  private final cl_mem out;
  private final cl_kernel usual;

  private SmoothService(boolean isFixed, cl_device_id device) {
    this.isFixed = isFixed;
    context = clCreateContext(null, 1, new cl_device_id[] {device}, null, null, null);
    queue = clCreateCommandQueueWithProperties(context, device, null, null);
    in = clCreateBuffer(context, CL_MEM_READ_WRITE, (long) SIZE * Sizeof.cl_int, null, null);
    out = clCreateBuffer(context, CL_MEM_READ_WRITE, (long) SIZE * Sizeof.cl_int, null, null);
    usual = build(context, "-D RADIUS=" + (isFixed ? "radius" : USUAL_RADIUS));
  }

  public static void main(String[] args) throws IOException {
    CL.setExceptionsEnabled(true);
    cl_platform_id[] platform = new cl_platform_id[1];
    cl_device_id[] device = new cl_device_id[1];
    clGetPlatformIDs(1, platform, null);
    clGetDeviceIDs(platform[0], CL_DEVICE_TYPE_ALL, 1, device, null);
    SmoothService service = new SmoothService(Arrays.asList(args).contains("fixed"), device[0]);
    int[] ramp = new int[SIZE];
    int[] result = new int[SIZE];
    Arrays.setAll(ramp, i -> i);
    service.smooth(ramp, USUAL_RADIUS, result); // a warm-up

    try (SdkTracerProvider tracing = OwnTracing.start("smoother")) {
      Tracer tracer = tracing.get("smoother");
      for (int request = 1; request <= REQUESTS; request++) {
        Span span = tracer.spanBuilder("POST /smooth").setSpanKind(SpanKind.SERVER).startSpan();
        try (Scope ignored = span.makeCurrent()) {
          service.smooth(ramp, request % 8 == 0 ? 1 + request / 8 % 6 : USUAL_RADIUS, result);
        } finally {
          span.end();
        }
        // Away from its ends, smoothing leaves a ramp as it is.
        Results.check(Arrays.copyOfRange(result, 100, 200), i -> 100 + i);
      }
    }
    System.out.println("Smoothed " + REQUESTS + " signals: correct");
  }

  private void smooth(int[] signal, int radius, int[] result) {
    boolean needsOwnKernel = !isFixed && radius != USUAL_RADIUS;
    cl_kernel kernel = needsOwnKernel ? build(context, "-D RADIUS=" + radius) : usual;
    long bytes = (long) SIZE * Sizeof.cl_int;
    clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(in));
    clSetKernelArg(kernel, 1, Sizeof.cl_mem, Pointer.to(out));
    clSetKernelArg(kernel, 2, Sizeof.cl_int, Pointer.to(new int[] {radius}));
    clEnqueueWriteBuffer(queue, in, true, 0, bytes, Pointer.to(signal), 0, null, null);
    clEnqueueNDRangeKernel(queue, kernel, 1, null, new long[] {SIZE}, null, 0, null, null);
    clEnqueueReadBuffer(queue, out, true, 0, bytes, Pointer.to(result), 0, null, null);
    if (needsOwnKernel) {
      clReleaseKernel(kernel);
    }
  }

  private static cl_kernel build(cl_context context, String options) {
    cl_program program = clCreateProgramWithSource(context, 1, SOURCE, null, null);
    clBuildProgram(program, 0, null, options, null, null);
    cl_kernel kernel = clCreateKernel(program, "smooth", null);
    clReleaseProgram(program);
    return kernel;
  }
}
