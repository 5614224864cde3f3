package io.gpuspan.demo;

import static org.jocl.CL.CL_DEVICE_TYPE_CPU;
import static org.jocl.CL.CL_MEM_COPY_HOST_PTR;
import static org.jocl.CL.CL_MEM_READ_WRITE;
import static org.jocl.CL.CL_SUCCESS;
import static org.jocl.CL.clBuildProgram;
import static org.jocl.CL.clCreateBuffer;
import static org.jocl.CL.clCreateCommandQueueWithProperties;
import static org.jocl.CL.clCreateContext;
import static org.jocl.CL.clCreateKernel;
import static org.jocl.CL.clCreateProgramWithSource;
import static org.jocl.CL.clEnqueueNDRangeKernel;
import static org.jocl.CL.clFinish;
import static org.jocl.CL.clGetDeviceIDs;
import static org.jocl.CL.clGetPlatformIDs;
import static org.jocl.CL.clReleaseMemObject;
import static org.jocl.CL.clSetKernelArg;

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
 * JOCL: goes wrong on purpose, in each way that its arguments name: {@code leak}, {@code full},
 * {@code hang} or {@code crash}. It uses only a CPU device, since these would take a GPU down.
 */
public final class Incidents {
  private static final String[] SOURCE = {
    "kernel void tally(global int *n) { n[0]++; }",
    "kernel void spin(volatile global int *flag) { while (!flag[0]) {} }",
    "kernel void scatter(global int *n) { n[1L << 44] = 1; }"
  };
  private static final long[] ONE = {1};
  private static final long MIB = 1 << 20;

  private final cl_context context;
  private final cl_command_queue queue;
  private final cl_program program;

  private Incidents(cl_device_id device) {
    context = clCreateContext(null, 1, new cl_device_id[] {device}, null, null, null);
    queue = clCreateCommandQueueWithProperties(context, device, null, null);
    program = clCreateProgramWithSource(context, SOURCE.length, SOURCE, null, null);
    clBuildProgram(program, 0, null, null, null, null);
  }

  public static void main(String[] args) throws InterruptedException {
    Incidents demo = new Incidents(cpu());
    for (String incident : args) {
      switch (incident) {
        case "leak" -> demo.leak();
        case "full" -> demo.runOutOfMemory();
        case "hang" -> demo.hang();
        case "crash" -> demo.crash();
        default -> throw new IllegalArgumentException("Give leak, full, hang or crash");
      }
    }
  }

  /** The weights are kept on purpose. One path forgets to release its result. */
  private void leak() {
    cl_kernel tally = kernel("tally");
    for (int layer = 0; layer < 8; layer++) {
      clCreateBuffer(context, CL_MEM_READ_WRITE, 8 * MIB, null, null);
    }
    for (int request = 0; request < 200; request++) {
      cl_mem result = clCreateBuffer(context, CL_MEM_READ_WRITE, MIB, null, null);
      clEnqueueNDRangeKernel(queue, tally, 1, null, ONE, null, 0, null, null);
      clFinish(queue);
      if (request % 5 != 0) {
        clReleaseMemObject(result);
      }
    }
  }

  private void runOutOfMemory() throws InterruptedException {
    Thread loader = new Thread(this::preload, "preloader");
    loader.start();
    loader.join();
    int[] status = {CL_SUCCESS};
    clCreateBuffer(context, CL_MEM_READ_WRITE, 1L << 42, null, status);
    System.out.println("The allocation ended with status " + status[0]);
  }

  private void preload() {
    for (int model = 0; model < 3; model++) {
      clCreateBuffer(context, CL_MEM_READ_WRITE, 64 * MIB, null, null);
    }
  }

  private void hang() {
    cl_kernel spin = kernel("spin");
    cl_kernel tally = kernel("tally");
    clEnqueueNDRangeKernel(queue, spin, 1, null, ONE, null, 0, null, null);
    clEnqueueNDRangeKernel(queue, tally, 1, null, ONE, null, 0, null, null);
    clFinish(queue);
  }

  private void crash() {
    clEnqueueNDRangeKernel(queue, kernel("scatter"), 1, null, ONE, null, 0, null, null);
    clFinish(queue);
  }

  private cl_kernel kernel(String name) {
    Pointer zero = Pointer.to(new int[1]);
    cl_mem number = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, Sizeof.cl_int, zero, null);
    cl_kernel kernel = clCreateKernel(program, name, null);
    clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(number));
    return kernel;
  }

  static cl_device_id cpu() {
    cl_platform_id[] platforms = new cl_platform_id[16];
    int[] count = {0};
    clGetPlatformIDs(platforms.length, platforms, count);
    cl_device_id[] device = new cl_device_id[1];
    for (int i = 0; i < count[0]; i++) {
      if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, device, null) == CL_SUCCESS) {
        return device[0];
      }
    }
    throw new IllegalStateException("This demo needs an OpenCL device on the CPU, such as PoCL's");
  }
}
