package io.gpuspan.demo.spring;

import static org.jocl.CL.CL_DEVICE_TYPE_ALL;
import static org.jocl.CL.CL_MEM_WRITE_ONLY;
import static org.jocl.CL.clBuildProgram;
import static org.jocl.CL.clCreateBuffer;
import static org.jocl.CL.clCreateCommandQueueWithProperties;
import static org.jocl.CL.clCreateContext;
import static org.jocl.CL.clCreateKernel;
import static org.jocl.CL.clCreateProgramWithSource;
import static org.jocl.CL.clEnqueueNDRangeKernel;
import static org.jocl.CL.clEnqueueReadBuffer;
import static org.jocl.CL.clGetDeviceIDs;
import static org.jocl.CL.clGetPlatformIDs;
import static org.jocl.CL.clSetKernelArg;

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
import org.springframework.stereotype.Component;

/** Scores an item on the first OpenCL device. It warms up as the service starts. */
@Component
class Model {
  private static final String[] SOURCE = {
    "kernel void score(global int *result, int item) { *result = item * item; }"
  };

  private final cl_command_queue queue;
  private final cl_kernel kernel;
  private final cl_mem result;

  Model() {
    CL.setExceptionsEnabled(true);
    cl_platform_id[] platforms = new cl_platform_id[1];
    cl_device_id[] devices = new cl_device_id[1];
    clGetPlatformIDs(1, platforms, null);
    clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, 1, devices, null);
    cl_context context = clCreateContext(null, 1, devices, null, null, null);
    queue = clCreateCommandQueueWithProperties(context, devices[0], null, null);
    cl_program program = clCreateProgramWithSource(context, 1, SOURCE, null, null);
    clBuildProgram(program, 0, null, null, null, null);
    kernel = clCreateKernel(program, "score", null);
    result = clCreateBuffer(context, CL_MEM_WRITE_ONLY, Sizeof.cl_int, null, null);
    clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(result));
    score(0);
  }

  synchronized int score(int item) {
    int[] score = new int[1];
    clSetKernelArg(kernel, 1, Sizeof.cl_int, Pointer.to(new int[] {item}));
    clEnqueueNDRangeKernel(queue, kernel, 1, null, new long[] {1}, null, 0, null, null);
    clEnqueueReadBuffer(queue, result, true, 0, Sizeof.cl_int, Pointer.to(score), 0, null, null);
    return score[0];
  }
}
