package io.gpuspan.e2e.sampling;

import io.gpuspan.e2e.agent.Device;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.SpanProcessor;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_program;

/**
 * {@code Shop REQUESTS LAUNCHES [failing]} serves sampled requests of three stages, and prints each
 * trace id. A stage is so many launches and a download. The second is in a child span, and the
 * third is on another thread.
 */
public final class Shop {
  static final int DOWNLOAD_BYTES = 8;

  private final Device device = Device.open();
  private final cl_command_queue queue = device.queue();
  private final cl_mem buffer = CL.clCreateBuffer(device.context(), 0, DOWNLOAD_BYTES, null, null);
  private final cl_kernel kernel;
  private final int launches;
  private final boolean failing;

  private Shop(int launches, boolean failing) {
    this.launches = launches;
    this.failing = failing;
    String[] source = {"kernel void tick(global int *n) { n[0]++; }"};
    cl_program program = CL.clCreateProgramWithSource(device.context(), 1, source, null, null);
    CL.clBuildProgram(program, 0, null, null, null, null);
    kernel = CL.clCreateKernel(program, "tick", null);
    CL.clSetKernelArg(kernel, 0, 8, Pointer.to(buffer));
    CL.setExceptionsEnabled(false);
  }

  public static void main(String[] args) throws Exception {
    // Without a processor, the SDK makes spans that have no ids.
    SpanProcessor discard = SimpleSpanProcessor.create(SpanExporter.composite());
    Tracer tracer = SdkTracerProvider.builder().addSpanProcessor(discard).build().get("shop");
    Shop shop = new Shop(Integer.parseInt(args[1]), args.length > 2);
    ExecutorService worker = Executors.newSingleThreadExecutor();
    Runnable stage = shop::stage;
    for (int i = Integer.parseInt(args[0]); i > 0; i--) {
      Span request = tracer.spanBuilder("request").startSpan();
      Context context = Context.root().with(request);
      context.wrap(stage).run();
      context.with(tracer.spanBuilder("child").setParent(context).startSpan()).wrap(stage).run();
      worker.submit(context.wrap(stage)).get();
      System.out.println(request.getSpanContext().getTraceId());
    }
    worker.shutdown();
  }

  private void stage() {
    long[] one = {1};
    for (int i = 0; i < launches; i++) {
      CL.clEnqueueNDRangeKernel(queue, kernel, 1, null, one, one, 0, null, null);
    }
    if (failing) {
      CL.clSetKernelArg(kernel, 9, 8, Pointer.to(buffer));
    }
    Pointer host = Pointer.to(new byte[DOWNLOAD_BYTES]);
    CL.clEnqueueReadBuffer(queue, buffer, true, 0, DOWNLOAD_BYTES, host, 0, null, null);
  }
}
