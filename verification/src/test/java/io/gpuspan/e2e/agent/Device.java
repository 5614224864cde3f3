package io.gpuspan.e2e.agent;

import static org.jocl.CL.CL_DEVICE_TYPE_ALL;
import static org.jocl.CL.clCreateCommandQueueWithProperties;
import static org.jocl.CL.clCreateContext;
import static org.jocl.CL.clGetDeviceIDs;
import static org.jocl.CL.clGetPlatformIDs;

import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_platform_id;

/** A context and a queue on the first OpenCL device, for the applications under test. */
public record Device(cl_context context, cl_command_queue queue) {
  public static Device open() {
    cl_platform_id[] platforms = new cl_platform_id[1];
    cl_device_id[] devices = new cl_device_id[1];
    clGetPlatformIDs(1, platforms, null);
    clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, 1, devices, null);
    cl_context context = clCreateContext(null, 1, devices, null, null, null);
    return new Device(context, clCreateCommandQueueWithProperties(context, devices[0], null, null));
  }

  /** Returns the C pointer, which JOCL shows only as text. */
  public long queueAddress() {
    return address(queue);
  }

  public long contextAddress() {
    return address(context);
  }

  public static long address(Object handle) {
    return Long.parseUnsignedLong(handle.toString().replaceAll(".*0x|]", ""), 16);
  }
}
