package io.gpuspan.e2e.report;

import static org.jocl.CL.CL_DEVICE_TYPE_ALL;
import static org.jocl.CL.CL_MEM_READ_WRITE;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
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

/** A JOCL program with the habit that its argument names. Each habit is one method. */
public final class Habits {
  private static final int BYTES = 16 << 20;
  private static final String[] SOURCE = {
    """
    kernel void churn(global uint *x, int rounds) {
      uint value = x[get_global_id(0)];
      for (int i = 0; i < rounds; i++) value = (value ^ value >> 7) * 747796405u + 1;
      x[get_global_id(0)] = value;
    }
    """
  };

  private final Pointer host = Pointer.to(ByteBuffer.allocateDirect(BYTES));
  private final cl_context context;
  private final cl_command_queue queue;
  private final cl_kernel kernel;
  private final cl_mem buffer;

  private Habits() {
    CL.setExceptionsEnabled(true);
    cl_platform_id[] platform = new cl_platform_id[1];
    cl_device_id[] device = new cl_device_id[1];
    CL.clGetPlatformIDs(1, platform, null);
    CL.clGetDeviceIDs(platform[0], CL_DEVICE_TYPE_ALL, 1, device, null);
    context = CL.clCreateContext(null, 1, device, null, null, null);
    queue = CL.clCreateCommandQueueWithProperties(context, device[0], null, null);
    cl_program program = CL.clCreateProgramWithSource(context, 1, SOURCE, null, null);
    CL.clBuildProgram(program, 0, null, null, null, null);
    kernel = CL.clCreateKernel(program, "churn", null);
    buffer = CL.clCreateBuffer(context, CL_MEM_READ_WRITE, BYTES, null, null);
    CL.clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(buffer));
  }

  public static void main(String[] args) throws ReflectiveOperationException {
    Habits habits = new Habits();
    Habits.class.getMethod(args[0]).invoke(habits);
    CL.clFinish(habits.queue);
  }

  public void healthy() {
    CL.clEnqueueWriteBuffer(queue, buffer, false, 0, 4096, host, 0, null, null);
    for (int i = 0; i < 20; i++) {
      launch(1_000_000);
    }
    CL.clEnqueueReadBuffer(queue, buffer, true, 0, 4096, host, 0, null, null);
  }

  public void copy() {
    for (int i = 0; i < 60; i++) {
      CL.clEnqueueWriteBuffer(queue, buffer, false, 0, BYTES, host, 0, null, null);
      launch(1);
      CL.clEnqueueReadBuffer(queue, buffer, true, 0, BYTES, host, 0, null, null);
    }
  }

  public void rebuild() {
    for (int i = 0; i < 5; i++) {
      cl_program program = CL.clCreateProgramWithSource(context, 1, SOURCE, null, null);
      CL.clBuildProgram(program, 0, null, null, null, null);
      CL.clReleaseProgram(program);
    }
  }

  public void specialise() {
    for (int width = 100; width < 105; width++) {
      cl_program program = CL.clCreateProgramWithSource(context, 1, SOURCE, null, null);
      CL.clBuildProgram(program, 0, null, "-D WIDTH=" + width, null, null);
      CL.clReleaseProgram(program);
    }
  }

  public void spike() {
    for (int i = 0; i < 200; i++) {
      launch(i == 150 ? 30_000_000 : 100);
    }
  }

  public void allocate() {
    Pointer zeros = Pointer.to(new byte[32 << 20]);
    for (int i = 0; i < 30; i++) {
      cl_mem scratch = CL.clCreateBuffer(context, CL.CL_MEM_COPY_HOST_PTR, 32 << 20, zeros, null);
      CL.clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(scratch));
      launch(1);
      CL.clFinish(queue);
      CL.clReleaseMemObject(scratch);
    }
  }

  public void dribble() {
    for (int i = 0; i < 1000; i++) {
      launch(0);
    }
  }

  /**
   * Outlasts the kept spans. From a fifth of the way on, each launch does {@code work} times more.
   */
  public void loop() {
    int launches = Integer.getInteger("launches", 30_000);
    for (int i = 0; i < launches; i++) {
      launch(10_000 * (i < launches / 5 ? 1 : Integer.getInteger("work", 1)));
      CL.clFinish(queue);
    }
  }

  /** Millions of live objects make each full collection take tens of milliseconds. */
  public void collect() {
    List<Object> live = new ArrayList<>();
    while (live.size() < 3_000_000) {
      live.add(new Object());
    }
    for (int i = 0; i < 5; i++) {
      launch(1);
      System.gc();
      launch(1);
      CL.clFinish(queue);
    }
    System.out.println(live.size());
  }

  private void launch(int rounds) {
    CL.clSetKernelArg(kernel, 1, Sizeof.cl_int, Pointer.to(new int[] {rounds}));
    CL.clEnqueueNDRangeKernel(
        queue, kernel, 1, null, new long[] {4}, new long[] {4}, 0, null, null);
  }
}
