package io.gpuspan.e2e.agent;

import static io.gpuspan.e2e.agent.Lines.next;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jocl.CL;
import org.jocl.CLException;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_program;
import org.lwjgl.BufferUtils;
import org.lwjgl.opencl.CL10;
import org.lwjgl.opencl.CL12;

/** Calls JOCL and LWJGL in each way that Java has, and fails in each way that they have. */
public final class CallsApp {
  private CallsApp() {}

  public static void main(String[] arguments) throws Throwable {
    Device device = Device.open();
    calls(device.queue());
    joclFailures(device);
    lwjgl(device);
    housekeeping(device);
  }

  private static void calls(cl_command_queue queue) throws Throwable {
    next("direct");
    CL.clFinish(queue);
    Runnable lambda =
        () -> {
          next("lambda");
          CL.clFinish(queue);
        };
    lambda.run();
    ToIntFunction<cl_command_queue> reference = CL::clFinish;
    next("reference");
    int unused = reference.applyAsInt(queue);
    next("through the JDK");
    List.of(queue).forEach(CL::clFinish);
    Method method = CL.class.getMethod("clFinish", cl_command_queue.class);
    next("reflection");
    method.invoke(null, queue);
    MethodHandle handle = MethodHandles.lookup().unreflect(method);
    next("handle");
    handle.invoke(queue);
    next("wrapper");
    clFinish(queue);

    // This call is marked but reaches no binding. Its line must not stick to the next one.
    clFinish(null);
    next("after a stray mark");
    unused = reference.applyAsInt(queue);
  }

  private static void clFinish(cl_command_queue queue) {
    if (queue != null) {
      CL.clFinish(queue);
    }
  }

  private static void joclFailures(Device device) {
    next("errcode");
    CL.clCreateBuffer(device.context(), CL.CL_MEM_READ_WRITE, 0, null, new int[1]);
    next("no errcode");
    CL.clCreateBuffer(device.context(), CL.CL_MEM_READ_WRITE, 0, null, null);
    Lines.done();
    String[] source = {"kernel void idle(int n) {}"};
    cl_program program = CL.clCreateProgramWithSource(device.context(), 1, source, null, null);
    CL.clBuildProgram(program, 0, null, null, null, null);
    cl_kernel kernel = CL.clCreateKernel(program, "idle", null);
    next("chatty");
    CL.clSetKernelArg(kernel, 0, 4, Pointer.to(new int[1]));
    next("chatty failure");
    CL.clSetKernelArg(kernel, 7, 4, Pointer.to(new int[1]));
    long address = Long.parseUnsignedLong(kernel.toString().replaceAll(".*0x|]", ""), 16);
    next("lwjgl chatty failure");
    CL10.clSetKernelArg1i(address, 7, 1);
    CL.setExceptionsEnabled(true);
    try {
      next("exception");
      CL.clCreateKernel(program, "absent", null);
    } catch (CLException e) {
      System.out.println(e.getStatus());
    }
  }

  private static void lwjgl(Device device) {
    IntBuffer status = BufferUtils.createIntBuffer(2).position(1);
    next("lwjgl errcode");
    CL10.clCreateBuffer(device.contextAddress(), CL10.CL_MEM_READ_WRITE, 0, status);
    next("lwjgl inherited");
    CL12.clFinish(device.queueAddress());
    next("lwjgl raw");
    CL10.nclWaitForEvents(0, 0);
  }

  private static void housekeeping(Device device) throws InterruptedException {
    Lines.done();
    cl_mem buffer = CL.clCreateBuffer(device.context(), CL.CL_MEM_READ_WRITE, 64, null, null);
    Pointer host = Pointer.to(ByteBuffer.allocateDirect(64));
    CL.clEnqueueWriteBuffer(device.queue(), buffer, false, 0, 64, host, 0, null, null);
    CL.clFinish(device.queue());
    Thread.sleep(200);
  }
}
