package io.gpuspan.check;

import static org.lwjgl.opencl.CL10.*;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import org.lwjgl.BufferUtils;
import org.lwjgl.PointerBuffer;
import org.lwjgl.opencl.CL;
import org.lwjgl.system.Configuration;
import org.lwjgl.system.MemoryUtil;

/** The first device of one OpenCL platform, through LWJGL. */
final class OpenClDevice implements Device {
  private final PointerBuffer size = BufferUtils.createPointerBuffer(1).put(0, Churn.ITEMS);
  private final long device;
  private final long queue;
  private final long kernel;
  private final long buffer;

  /**
   * Opens a device.
   *
   * @param index counts the platforms that have one
   * @param timed whether {@link #time} is used. If not, the agent has to turn profiling on itself
   */
  OpenClDevice(int index, boolean timed) throws AbsentException {
    device = find(index);
    IntBuffer status = BufferUtils.createIntBuffer(1);
    long context = clCreateContext(null, device, null, 0, status);
    check(status.get(0));
    queue = clCreateCommandQueue(context, device, timed ? CL_QUEUE_PROFILING_ENABLE : 0, status);
    check(status.get(0));
    String source =
        "kernel void churn(global uint *values, uint rounds)" + Churn.body("get_global_id(0)");
    long program = clCreateProgramWithSource(context, source, status);
    check(clBuildProgram(program, device, "", null, 0));
    kernel = clCreateKernel(program, Churn.NAME, status);
    check(status.get(0));
    buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, Churn.BYTES, status);
    check(clSetKernelArg1p(kernel, 0, buffer));
  }

  private static long find(int index) throws AbsentException {
    try {
      // The name without a version exists only where the development package is installed.
      Configuration.OPENCL_LIBRARY_NAME.set("libOpenCL.so.1");
      CL.getFunctionProvider();
    } catch (LinkageError e) {
      throw new AbsentException("LWJGL could not load libOpenCL.so.1");
    }
    PointerBuffer platforms = BufferUtils.createPointerBuffer(16);
    IntBuffer count = BufferUtils.createIntBuffer(1);
    clGetPlatformIDs(platforms, count);
    PointerBuffer device = BufferUtils.createPointerBuffer(1);
    for (int i = 0, usable = 0; i < Math.min(count.get(0), platforms.capacity()); i++) {
      int status = clGetDeviceIDs(platforms.get(i), CL_DEVICE_TYPE_ALL, device, (IntBuffer) null);
      if (status == CL_SUCCESS && usable++ == index) {
        return device.get(0);
      }
    }
    throw new AbsentException("no platform has a device");
  }

  @Override
  public String name() {
    ByteBuffer name = BufferUtils.createByteBuffer(1024);
    check(clGetDeviceInfo(device, CL_DEVICE_NAME, name, null));
    return MemoryUtil.memUTF8(MemoryUtil.memAddress(name));
  }

  @Override
  public boolean isCpu() {
    long[] type = {0};
    check(clGetDeviceInfo(device, CL_DEVICE_TYPE, type, null));
    return (type[0] & CL_DEVICE_TYPE_CPU) != 0;
  }

  @Override
  public void upload(int[] values) {
    check(clEnqueueWriteBuffer(queue, buffer, true, 0, values, null, null));
  }

  @Override
  public void launch(int rounds) {
    check(clSetKernelArg1i(kernel, 1, rounds));
    check(clEnqueueNDRangeKernel(queue, kernel, 1, null, size, size, null, null));
  }

  @Override
  public long time(int rounds) {
    PointerBuffer event = BufferUtils.createPointerBuffer(1);
    check(clSetKernelArg1i(kernel, 1, rounds));
    check(clEnqueueNDRangeKernel(queue, kernel, 1, null, size, size, null, event));
    check(clWaitForEvents(event));
    long[] start = {0};
    long[] end = {0};
    check(clGetEventProfilingInfo(event.get(0), CL_PROFILING_COMMAND_START, start, null));
    check(clGetEventProfilingInfo(event.get(0), CL_PROFILING_COMMAND_END, end, null));
    check(clReleaseEvent(event.get(0)));
    return end[0] - start[0];
  }

  @Override
  public void finish() {
    check(clFinish(queue));
  }

  @Override
  public int[] download() {
    int[] values = new int[Churn.ITEMS];
    check(clEnqueueReadBuffer(queue, buffer, true, 0, values, null, null));
    return values;
  }

  private static void check(int status) {
    if (status != CL_SUCCESS) {
      throw new IllegalStateException("OpenCL error " + status);
    }
  }
}
