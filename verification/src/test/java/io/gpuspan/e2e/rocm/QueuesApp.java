package io.gpuspan.e2e.rocm;

import static org.jocl.CL.*;

import io.gpuspan.e2e.agent.Device;
import io.opentelemetry.api.trace.TraceFlags;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_command_queue;
import org.jocl.cl_device_id;
import org.jocl.cl_event;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_program;

/**
 * {@code QueuesApp QUEUES PROPERTIES [odd-unsampled | hang | profile]} has four threads serve
 * requests through JOCL. Each uploads, launches and downloads.
 */
public final class QueuesApp {
  static final int THREADS = 4;
  static final int REQUESTS = 24;
  static final int LOCAL_BYTES = 256;

  /** The stand-in never ends such a kernel. */
  private static final int ENDLESS_GRID = 77777;

  /**
   * It uses no macro, since Debian's compiler finds the header of those only if it is installed.
   */
  private static final String SOURCE =
      """
      kernel void turn(global int *v) {
        local int shared[64];
        shared[get_local_id(0) % 64] = v[get_global_id(0)];
        barrier(1);
        v[get_global_id(0)] = shared[v[0] % 64];
      }
      """;

  private final List<cl_command_queue> queues = new ArrayList<>();

  /** They stay, so that no address is pinned for two requests. */
  private final ByteBuffer[] hosts = new ByteBuffer[2 * (REQUESTS + 1)];

  private Device device;
  private cl_program program;

  public static void main(String[] args) throws InterruptedException {
    setExceptionsEnabled(true);
    QueuesApp app = new QueuesApp();
    String mode = args.length > 2 ? args[2] : "";
    Served.in(Served.SET_UP, () -> app.setUp(Integer.parseInt(args[0]), Long.parseLong(args[1])));
    switch (mode) {
      case "hang" -> Served.in(1, () -> app.serve(1, ENDLESS_GRID));
      case "profile" -> app.askForTimes();
      default -> app.serveAll(mode.equals("odd-unsampled"));
    }
    Served.in(Served.TEAR_DOWN, app::tearDown);
  }

  @SuppressWarnings("deprecation")
  private void setUp(int count, long properties) {
    device = Device.open();
    cl_device_id[] id = new cl_device_id[1];
    clGetContextInfo(device.context(), CL_CONTEXT_DEVICES, Sizeof.POINTER, Pointer.to(id), null);
    for (int i = 0; i < count; i++) {
      queues.add(clCreateCommandQueue(device.context(), id[0], properties, null));
    }
    program = clCreateProgramWithSource(device.context(), 1, new String[] {SOURCE}, null, null);
    clBuildProgram(program, 0, null, null, null, null);
  }

  private void serveAll(boolean oddUnsampled) throws InterruptedException {
    List<Thread> threads = new ArrayList<>();
    for (int first = 1; first <= THREADS; first++) {
      int from = first;
      TraceFlags flags =
          oddUnsampled && from % 2 == 1 ? TraceFlags.getDefault() : TraceFlags.getSampled();
      threads.add(new Thread(() -> serveFrom(from, flags)));
    }
    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }
  }

  private void serveFrom(int first, TraceFlags flags) {
    for (int next = first; next <= REQUESTS; next += THREADS) {
      int request = next;
      Served.in(request, flags, () -> serve(request, 64L * request));
    }
  }

  private void serve(int request, long items) {
    cl_command_queue queue = queues.get(request % queues.size());
    int bytes = Served.bytes(request);
    hosts[2 * request] = ByteBuffer.allocateDirect(bytes);
    hosts[2 * request + 1] = ByteBuffer.allocateDirect(bytes);
    Pointer from = Pointer.to(hosts[2 * request]);
    Pointer to = Pointer.to(hosts[2 * request + 1]);
    cl_mem buffer = clCreateBuffer(device.context(), CL_MEM_READ_WRITE, bytes, null, null);
    cl_kernel kernel = clCreateKernel(program, "turn", null);
    clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(buffer));
    long[] grid = {items};
    clEnqueueWriteBuffer(queue, buffer, true, 0, bytes, from, 0, null, null); // @upload
    clEnqueueNDRangeKernel(queue, kernel, 1, null, grid, null, 0, null, null); // @launch
    clFinish(queue); // @wait
    clEnqueueReadBuffer(queue, buffer, true, 0, bytes, to, 0, null, null); // @download
    clReleaseKernel(kernel);
    clReleaseMemObject(buffer);
  }

  private void askForTimes() {
    cl_event event = new cl_event();
    clEnqueueMarkerWithWaitList(queues.get(0), 0, null, event);
    clFinish(queues.get(0));
    setExceptionsEnabled(false);
    Pointer time = Pointer.to(new long[1]);
    System.out.println(
        stringFor_errorCode(
            clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, Long.BYTES, time, null)));
  }

  private void tearDown() {
    queues.forEach(queue -> clReleaseCommandQueue(queue));
    clReleaseCommandQueue(device.queue());
  }
}
