package io.gpuspan.demo;

import static org.jocl.CL.CL_MEM_READ_WRITE;
import static org.jocl.CL.clBuildProgram;
import static org.jocl.CL.clCreateBuffer;
import static org.jocl.CL.clCreateCommandQueueWithProperties;
import static org.jocl.CL.clCreateContext;
import static org.jocl.CL.clCreateKernel;
import static org.jocl.CL.clCreateProgramWithSource;
import static org.jocl.CL.clEnqueueNDRangeKernel;
import static org.jocl.CL.clEnqueueReadBuffer;
import static org.jocl.CL.clSetKernelArg;

import io.opentelemetry.api.baggage.Baggage;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_program;

/**
 * JOCL: serves made-up requests of two tenants, of which a few fail. A line on its input makes it
 * hang, so it uses only a CPU device.
 */
public final class TenantService {
  private static final String[] SOURCE = {
    "kernel void embed(global float *x) { for (int i = 0; i < 4096; i++) x[i] = sin((float) i); }",
    "kernel void rank(global float *x) { for (int i = 0; i < 4096; i++) x[i] /= 2; }",
    "kernel void spin(volatile global float *x) { while (x[0] != -9) {} }"
  };
  private static final int ITEMS = 4096;

  private final Tracer tracer;
  private final cl_command_queue queue;
  private final cl_mem vectors;
  private final cl_program program;
  private final Pointer result = Pointer.to(ByteBuffer.allocateDirect(8 * ITEMS));

  private TenantService(Tracer tracer, cl_device_id device) {
    this.tracer = tracer;
    cl_context context = clCreateContext(null, 1, new cl_device_id[] {device}, null, null, null);
    queue = clCreateCommandQueueWithProperties(context, device, null, null);
    clCreateBuffer(context, CL_MEM_READ_WRITE, 16 << 20, null, null); // the model's weights
    vectors = clCreateBuffer(context, CL_MEM_READ_WRITE, ITEMS * Sizeof.cl_float, null, null);
    program = clCreateProgramWithSource(context, SOURCE.length, SOURCE, null, null);
    clBuildProgram(program, 0, null, null, null, null);
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    try (SdkTracerProvider tracing = OwnTracing.start("search")) {
      TenantService service = new TenantService(tracing.get("search"), Incidents.cpu());
      cl_kernel embed = service.kernel("embed");
      cl_kernel rank = service.kernel("rank");
      for (int i = 0; System.in.available() == 0; i++) {
        service.handle("POST /embed", i % 3 == 0 ? "globex" : "acme", embed, ITEMS);
        service.handle("GET /rank", "globex", rank, i % 50 == 0 ? 8 * ITEMS : ITEMS);
        Thread.sleep(20);
      }
      service.handle("GET /rank", "acme", service.kernel("spin"), ITEMS);
    }
  }

  private cl_kernel kernel(String name) {
    cl_kernel kernel = clCreateKernel(program, name, null);
    clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(vectors));
    return kernel;
  }

  /** It fails if more bytes are wanted than there are. */
  private void handle(String request, String tenant, cl_kernel kernel, int bytes) {
    Span span = tracer.spanBuilder(request).setSpanKind(SpanKind.SERVER).startSpan();
    Baggage baggage = Baggage.builder().put("tenant", tenant).build();
    try (Scope ignored = Context.root().with(baggage).with(span).makeCurrent()) {
      clEnqueueNDRangeKernel(queue, kernel, 1, null, new long[] {1}, null, 0, null, null);
      clEnqueueReadBuffer(queue, vectors, true, 0, bytes, result, 0, null, null);
    } finally {
      span.end();
    }
  }
}
