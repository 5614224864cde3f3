package io.gpuspan.e2e.sampling;

import static org.jocl.CL.*;

import com.sun.jna.Library;
import com.sun.jna.Native;
import io.gpuspan.e2e.agent.Device;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.ContextStorage;
import io.opentelemetry.context.Scope;
import org.jocl.CLException;
import org.jocl.Pointer;
import org.jocl.cl_event;
import org.jocl.cl_kernel;
import org.jocl.cl_program;
import org.lwjgl.PointerBuffer;
import org.lwjgl.opencl.CL10;

/**
 * Serves enough requests to use up the default sampling, and then one for each way to fail in the
 * middle of a batch. Request n has the span id n. With an argument, no scope tells of the span.
 */
public final class UnkeptApp {
  static final int LAUNCHES = 5;
  static final int FAILURES = 7;

  private static final long[] ONE = {1};
  private static final cl_event[] NO_EVENT = {null};
  private static Context current = Context.root();

  interface Mapped extends Library {
    int clEnqueueNDRangeKernel(
        long queue,
        long kernel,
        int dimensions,
        long offset,
        long grid,
        long group,
        int waitCount,
        long waits,
        long event);

    /** Has no result to say that all went well. */
    void clFlush(long queue);
  }

  private final Mapped mapped = Native.load("OpenCL", Mapped.class);
  private final Device device = Device.open();
  private final PointerBuffer one = PointerBuffer.allocateDirect(1).put(0, 1);
  private final long grid = one.address();
  private final cl_kernel kernel;
  private final long rawQueue = device.queueAddress();
  private final long rawKernel;

  private UnkeptApp() {
    String[] source = {"kernel void idle() {}"};
    cl_program program = clCreateProgramWithSource(device.context(), 1, source, null, null);
    clBuildProgram(program, 0, null, null, null, null);
    kernel = clCreateKernel(program, "idle", null);
    rawKernel = Device.address(kernel);
  }

  public static void main(String[] arguments) {
    if (arguments.length > 0) {
      ContextStorage.addWrapper(unused -> new SilentStorage());
      // A storage may use the default one at times, which says nothing of its other changes.
      ContextStorage.defaultStorage().attach(Context.current()).close();
    }
    setExceptionsEnabled(true);
    UnkeptApp app = new UnkeptApp();
    for (int request = 5000; request > 0; request--) {
      String id = "%016x".formatted(request);
      SpanContext span =
          SpanContext.create(id + id, id, TraceFlags.getSampled(), TraceState.getDefault());
      int number = request;
      Context.root().with(Span.wrap(span)).wrap(() -> app.serve(number)).run();
    }
  }

  private void serve(int request) {
    if (request == 1) {
      CL10.clSetKernelArg1i(rawKernel, 3, 0); // @1
    }
    for (int i = 0; i < LAUNCHES; i++) {
      clEnqueueNDRangeKernel(device.queue(), kernel, 1, null, ONE, null, 0, null, null); // @jocl
      CL10.clEnqueueNDRangeKernel(rawQueue, rawKernel, 1, null, one, null, null, null); // @lwjgl
      mapped.clEnqueueNDRangeKernel(rawQueue, rawKernel, 1, 0, grid, 0, 0, 0, 0); // @jna
      mapped.clFlush(rawQueue); // @void
    }
    try {
      fail(request);
    } catch (CLException | NullPointerException expected) {
      System.out.println(request);
    }
    clFinish(device.queue());
  }

  private void fail(int request) {
    switch (request) {
      case 2 -> clSetKernelArg(kernel, 3, 4, Pointer.to(new int[1])); // @2
      case 3 ->
          clEnqueueNDRangeKernel(device.queue(), kernel, 9, null, ONE, null, 0, null, null); // @3
      case 4 ->
          CL10.clEnqueueNDRangeKernel(rawQueue, rawKernel, 0, null, one, null, null, null); // @4
      case 5 -> clEnqueueNDRangeKernel(null, kernel, 1, null, ONE, null, 1, NO_EVENT, null); // @5
      case 6 -> failInCallback();
      case 7 -> mapped.clEnqueueNDRangeKernel(rawQueue, rawKernel, 0, 0, grid, 0, 0, 0, 0); // @7
      default -> {}
    }
  }

  /** PoCL runs the callback of a finished event at once, inside the call that sets it. */
  private void failInCallback() {
    cl_event event = clCreateUserEvent(device.context(), null);
    clSetUserEventStatus(event, CL_COMPLETE);
    clSetEventCallback(event, CL_COMPLETE, (same, status, data) -> setBadArgument(), null);
  }

  private void setBadArgument() {
    Context.root().wrap(() -> {}).run(); // a scope inside the noted call must not take its request
    CL10.clSetKernelArg1i(rawKernel, 3, 0); // @6
  }

  private static final class SilentStorage implements ContextStorage {
    @Override
    public Scope attach(Context context) {
      Context before = current;
      current = context;
      return () -> current = before;
    }

    @Override
    public Context current() {
      return current;
    }
  }
}
