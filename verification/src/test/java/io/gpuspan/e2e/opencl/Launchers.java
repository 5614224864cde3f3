package io.gpuspan.e2e.opencl;

import static org.jocl.CL.CL_DEVICE_TYPE_ALL;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jocl.CL;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_kernel;
import org.jocl.cl_platform_id;
import org.jocl.cl_program;

/**
 * Threads that launch through JOCL, two to a queue. Thread {@code tN} launches the kernel {@code
 * tN}, and the grid of its launch number {@code i} is {@code i}, counting from 1.
 */
final class Launchers {
  private Launchers() {}

  @SuppressWarnings("deprecation") // the plain loader has only OpenCL 1.2
  public static void main(String[] arguments) throws Exception {
    int threadCount = Integer.parseInt(arguments[0]);
    int launches = Integer.parseInt(arguments[1]);
    CL.setExceptionsEnabled(true);
    cl_platform_id[] platforms = new cl_platform_id[1];
    cl_device_id[] devices = new cl_device_id[1];
    CL.clGetPlatformIDs(1, platforms, null);
    CL.clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, 1, devices, null);
    cl_context context = CL.clCreateContext(null, 1, devices, null, null, null);

    String[] sources = new String[threadCount];
    Arrays.setAll(sources, i -> "kernel void t" + i + "() {}");
    cl_program program = CL.clCreateProgramWithSource(context, threadCount, sources, null, null);
    CL.clBuildProgram(program, 0, null, null, null, null);

    cl_command_queue[] queues = new cl_command_queue[(threadCount + 1) / 2];
    Arrays.setAll(queues, i -> CL.clCreateCommandQueue(context, devices[0], 0, null));
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < threadCount; i++) {
      cl_command_queue queue = queues[i / 2];
      cl_kernel kernel = CL.clCreateKernel(program, "t" + i, null);
      threads.add(new Thread(() -> launch(queue, kernel, launches), "t" + i));
    }
    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }
    System.in.readAllBytes();
  }

  private static void launch(cl_command_queue queue, cl_kernel kernel, int launches) {
    for (long i = 1; i <= launches; i++) {
      CL.clEnqueueNDRangeKernel(
          queue, kernel, 1, null, new long[] {i}, new long[] {1}, 0, null, null);
      if (i % 100 == 0 || i == launches) {
        CL.clFinish(queue);
      }
    }
  }
}
