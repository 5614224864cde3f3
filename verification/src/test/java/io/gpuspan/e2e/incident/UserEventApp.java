package io.gpuspan.e2e.incident;

import static io.gpuspan.e2e.incident.Kernels.ONE;
import static org.jocl.CL.clCreateUserEvent;
import static org.jocl.CL.clFinish;

import java.nio.ByteBuffer;
import java.util.concurrent.locks.LockSupport;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_event;
import org.jocl.cl_kernel;
import org.jocl.cl_queue_properties;

/** Hangs behind user events, in each way that its arguments name, on a thread of that name. */
final class UserEventApp {
  private final Kernels all;
  private final cl_command_queue queue;

  private UserEventApp(Kernels all) {
    this.all = all;
    queue = all.newQueue(null);
  }

  public static void main(String[] args) {
    Kernels all = new Kernels();
    CL.clEnqueueNDRangeKernel(all.queue, all.tick, 1, null, ONE, null, 0, null, null);
    clFinish(all.queue);
    for (String how : args) {
      new Thread(() -> new UserEventApp(all).hang(how), how).start();
    }
  }

  private void hang(String how) {
    switch (how) {
      case "direct" -> direct();
      case "barrier" -> barrier();
      case "chain" -> chain();
      case "second" -> second();
      case "download" -> download();
      case "polled" -> polled();
      case "ahead" -> kernelAhead();
      default -> pinned();
    }
  }

  private cl_event launch(cl_command_queue into, cl_kernel kernel, cl_event... waits) {
    cl_event done = new cl_event();
    cl_event[] list = waits.length == 0 ? null : waits;
    CL.clEnqueueNDRangeKernel(into, kernel, 1, null, ONE, null, waits.length, list, done);
    return done;
  }

  private void direct() {
    cl_event never = clCreateUserEvent(all.context, null); // @direct
    launch(queue, all.tick, never);
    CL.clReleaseEvent(never);
    clFinish(queue);
  }

  private void barrier() {
    cl_queue_properties properties = new cl_queue_properties();
    properties.addProperty(CL.CL_QUEUE_PROPERTIES, CL.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_command_queue unordered = all.newQueue(properties);
    cl_event[] never = {clCreateUserEvent(all.context, null)}; // @barrier
    CL.clEnqueueBarrierWithWaitList(unordered, 1, never, null);
    CL.clWaitForEvents(1, new cl_event[] {launch(unordered, all.tick)});
  }

  private void chain() {
    cl_event[] never = {clCreateUserEvent(all.context, null)}; // @chain
    CL.clEnqueueMarkerWithWaitList(queue, 1, never, null);
    cl_event next = launch(all.newQueue(null), all.tick, launch(queue, all.tick));
    cl_command_queue last = all.newQueue(null);
    launch(last, all.tick, next);
    clFinish(last);
  }

  private void second() {
    cl_event first = clCreateUserEvent(all.context, null);
    cl_event never = clCreateUserEvent(all.context, null); // @second
    cl_event done = launch(queue, all.tick, first, never);
    CL.clSetUserEventStatus(first, CL.CL_COMPLETE);
    CL.clWaitForEvents(1, new cl_event[] {done});
  }

  private void download() {
    cl_event[] never = {clCreateUserEvent(all.context, null)}; // @download
    Pointer to = Pointer.to(ByteBuffer.allocateDirect(4));
    CL.clEnqueueReadBuffer(queue, all.shared, true, 0, 4, to, 1, never, null);
  }

  private void polled() {
    cl_event done = launch(queue, all.tick, clCreateUserEvent(all.context, null)); // @polled
    for (int[] status = {1}; status[0] > 0; LockSupport.parkNanos(10_000_000)) {
      CL.clGetEventInfo(done, CL.CL_EVENT_COMMAND_EXECUTION_STATUS, 4, Pointer.to(status), null);
    }
  }

  /** The queue never comes as far as the event. */
  private void kernelAhead() {
    launch(queue, all.gate);
    launch(queue, all.tick, clCreateUserEvent(all.context, null));
    clFinish(queue);
  }

  /** JOCL pins the array, so JDK 17 cannot collect, and each thread that allocates stops. */
  private void pinned() {
    launch(queue, all.tick, clCreateUserEvent(all.context, null)); // @pinned
    Thread reader = Thread.currentThread();
    new Thread(() -> StallApp.allocateOnceInRead(reader)).start();
    CL.clEnqueueReadBuffer(queue, all.shared, true, 0, 4, Pointer.to(new int[1]), 0, null, null);
  }
}
