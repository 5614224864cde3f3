package io.gpuspan.bench;

import static org.jocl.CL.CL_DEVICE_TYPE_ALL;
import static org.jocl.CL.CL_MEM_READ_WRITE;
import static org.jocl.CL.CL_QUEUE_REFERENCE_COUNT;

import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_event;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_platform_id;
import org.jocl.cl_program;

/** A JOCL queue with a kernel of one work-item, which spins for a given number of steps. */
final class Launcher {
  static final int LAUNCHES_PER_FINISH = 20;

  private static final String SOURCE =
      """
      kernel void empty() {}
      kernel void spin(global uint *state, uint steps) {
        uint x = *state;
        for (uint i = 0; i < steps; i++) x = (x ^ (x >> 7)) * 1664525u + i;
        *state = x;
      }
      """;

  final cl_context context;
  final cl_mem state;
  final cl_command_queue queue;
  final cl_kernel kernel;
  private final long[] one = {1};
  private final Pointer memory;

  /** With no steps the kernel is empty. */
  @SuppressWarnings("deprecation") // clCreateCommandQueue works on every OpenCL version
  Launcher(int steps) {
    CL.setExceptionsEnabled(true);
    cl_platform_id[] platform = new cl_platform_id[1];
    CL.clGetPlatformIDs(1, platform, null);
    cl_device_id[] device = new cl_device_id[1];
    CL.clGetDeviceIDs(platform[0], CL_DEVICE_TYPE_ALL, 1, device, null);
    context = CL.clCreateContext(null, 1, device, null, null, null);
    queue = CL.clCreateCommandQueue(context, device[0], 0, null);
    cl_program program =
        CL.clCreateProgramWithSource(context, 1, new String[] {SOURCE}, null, null);
    CL.clBuildProgram(program, 0, null, null, null, null);
    kernel = CL.clCreateKernel(program, steps == 0 ? "empty" : "spin", null);
    state = CL.clCreateBuffer(context, CL_MEM_READ_WRITE, Sizeof.cl_uint, null, null);
    memory = Pointer.to(state);
    if (steps > 0) {
      CL.clSetKernelArg(kernel, 0, Sizeof.cl_mem, memory);
      CL.clSetKernelArg(kernel, 1, Sizeof.cl_uint, Pointer.to(new int[] {steps}));
    }
  }

  void launch() {
    CL.clEnqueueNDRangeKernel(queue, kernel, 1, null, one, one, 0, null, null);
  }

  void launchAndFinish(int launches) {
    for (int i = 0; i < launches; i++) {
      launch();
    }
    CL.clFinish(queue);
  }

  /** Sets a launch's arguments and takes its event, as services do. It needs steps. */
  void serve(Pointer steps) {
    CL.clSetKernelArg(kernel, 0, Sizeof.cl_mem, memory);
    CL.clSetKernelArg(kernel, 1, Sizeof.cl_uint, steps);
    cl_event event = new cl_event();
    CL.clEnqueueNDRangeKernel(queue, kernel, 1, null, one, one, 0, null, event);
    CL.clReleaseEvent(event);
  }

  void serveAndFinish(int launches, Pointer steps) {
    for (int i = 0; i < launches; i++) {
      serve(steps);
    }
    CL.clFinish(queue);
  }

  /** Returns how many events are alive, on a runtime such as PoCL where each holds its queue. */
  int liveEvents() {
    int[] references = new int[1];
    CL.clGetCommandQueueInfo(
        queue, CL_QUEUE_REFERENCE_COUNT, Sizeof.cl_uint, Pointer.to(references), null);
    return references[0] - 1;
  }
}
