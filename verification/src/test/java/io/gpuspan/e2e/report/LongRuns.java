package io.gpuspan.e2e.report;

import io.gpuspan.e2e.agent.Device;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Selector;
import java.time.Instant;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_event;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_program;

/** Programs whose spans are not like the whole of their work. */
public final class LongRuns {
  static final int UPLOADS = 3000;
  static final int UPLOAD_BYTES = 1 << 20;
  static final int LAUNCHES = 20_000;
  static final int REQUESTS = 50_000;
  static final int FAILURES = 3000;

  private final Device device = Device.open();
  private final cl_command_queue queue = profilingQueue();
  private final cl_mem buffer = CL.clCreateBuffer(device.context(), 0, UPLOAD_BYTES, null, null);
  private final Pointer host = Pointer.to(ByteBuffer.allocateDirect(UPLOAD_BYTES));

  public static void main(String[] args) throws Exception {
    LongRuns.class.getDeclaredMethod(args[0]).invoke(new LongRuns());
  }

  /** Prints when the set-up had ended, and how long the real work then took on the device. */
  void phases() throws InterruptedException {
    cl_kernel prepare = kernel("prepare", 1);
    cl_kernel solve = kernel("solve", 40_000);
    for (int i = 0; i < UPLOADS; i++) {
      upload();
      run(prepare, null);
    }
    Thread.sleep(600);
    System.out.println(Instant.now());
    Thread.sleep(600);
    long ns = 0;
    for (int i = 0; i < LAUNCHES; i++) {
      cl_event event = new cl_event();
      run(solve, event);
      ns += time(event, CL.CL_PROFILING_COMMAND_END) - time(event, CL.CL_PROFILING_COMMAND_START);
      CL.clReleaseEvent(event);
    }
    System.out.println(ns);
  }

  void flood() {
    var discard = SimpleSpanProcessor.create(SpanExporter.composite());
    Tracer tracer = SdkTracerProvider.builder().addSpanProcessor(discard).build().get("shop");
    cl_kernel tick = kernel("tick", 1);
    for (int i = 0; i < REQUESTS; i++) {
      Context.root()
          .with(tracer.spanBuilder("GET /").startSpan())
          .wrap(() -> run(tick, null))
          .run();
    }
  }

  void failing() {
    cl_kernel tick = kernel("tick", 1);
    CL.setExceptionsEnabled(false);
    for (int i = 0; i < 10 * FAILURES; i++) {
      if (i % 10 == 0) {
        CL.clSetKernelArg(tick, 9, 8, Pointer.to(buffer));
      }
      run(tick, null);
    }
  }

  void scalars() {
    cl_kernel tick = kernel("tick", 1);
    for (int i = 0; i < 50_000; i++) {
      if (i % 1000 == 0) {
        run(tick, null);
      }
      CL.clEnqueueReadBuffer(queue, buffer, true, 4L * i, 4, host, 0, null, null); // @scalars
    }
  }

  void shapes() {
    cl_kernel tick = kernel("tick", 1);
    for (int i = 0; i < 25; i++) {
      long[] size = {1 + i / 5};
      CL.clEnqueueNDRangeKernel(queue, tick, 1, null, size, size, 0, null, null); // @shapes
      CL.clFinish(queue);
    }
  }

  void ignored() {
    CL.setExceptionsEnabled(false);
    for (int i = 0; i < 3; i++) {
      CL.clCreateBuffer(new cl_context(), 0, 64, null, null); // @ignored
      CL.clEnqueueReadBuffer(queue, new cl_mem(), true, 0, 4, host, 0, null, null);
    }
  }

  void starved() {
    feed(LongRuns::decode);
  }

  void paced() throws InterruptedException {
    cl_kernel tick = kernel("tick", 1);
    for (int i = 0; i < 40; i++) {
      run(tick, null);
      Thread.sleep(30);
    }
  }

  void blocked() {
    feed(LongRuns::fetch);
  }

  private void feed(Runnable produce) {
    cl_kernel tick = kernel("tick", 1);
    for (int i = 0; i < 60; i++) {
      produce.run();
      upload();
      run(tick, null);
    }
  }

  private static void decode() {
    for (long end = System.nanoTime() + 30_000_000; System.nanoTime() < end; ) {
      Thread.onSpinWait();
    }
  }

  /** Java calls this thread runnable. */
  private static void fetch() {
    try (var selector = Selector.open()) {
      selector.select(30);
    } catch (IOException e) {
      throw new IllegalStateException(e);
    }
  }

  private void upload() {
    CL.clEnqueueWriteBuffer(queue, buffer, true, 0, UPLOAD_BYTES, host, 0, null, null);
  }

  private void run(cl_kernel kernel, cl_event event) {
    long[] one = {1};
    CL.clEnqueueNDRangeKernel(queue, kernel, 1, null, one, one, 0, null, event);
    CL.clFinish(queue);
  }

  private static long time(cl_event event, int moment) {
    long[] time = {0};
    CL.clGetEventProfilingInfo(event, moment, 8, Pointer.to(time), null);
    return time[0];
  }

  @SuppressWarnings("deprecation") // its successor needs OpenCL 2
  private cl_command_queue profilingQueue() {
    var ids = new cl_device_id[1];
    CL.clGetContextInfo(device.context(), CL.CL_CONTEXT_DEVICES, 8, Pointer.to(ids), null);
    return CL.clCreateCommandQueue(device.context(), ids[0], CL.CL_QUEUE_PROFILING_ENABLE, null);
  }

  private cl_kernel kernel(String name, int steps) {
    String[] source = {
      "kernel void %s(global int *v) { int x = *v; for (int i = 0; i < %d; i++) x = x * 31 + (x >> 5); *v = x; }"
          .formatted(name, steps)
    };
    cl_program program = CL.clCreateProgramWithSource(device.context(), 1, source, null, null);
    CL.clBuildProgram(program, 0, null, null, null, null);
    cl_kernel kernel = CL.clCreateKernel(program, name, null);
    CL.clSetKernelArg(kernel, 0, 8, Pointer.to(buffer));
    return kernel;
  }
}
