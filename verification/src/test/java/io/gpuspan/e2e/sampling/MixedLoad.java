package io.gpuspan.e2e.sampling;

import io.gpuspan.e2e.agent.Device;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;
import javax.management.Attribute;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_program;

/**
 * The application of the sampling tests. Its arguments are steps:
 *
 * <ul>
 *   <li>{@code hot=N}, {@code rare=N}, {@code long_one=N}: batches of upload, launch and download
 *   <li>{@code fail=N}: batches with one invalid call
 *   <li>{@code Sample=VALUE}: a change through the MBean, once all earlier batches are decided
 * </ul>
 */
public final class MixedLoad {
  static final int BYTES = 4096;

  private static final String[] SOURCE = {
    "kernel void hot(global uint *n) { n[0]++; }",
    "kernel void rare(global uint *n) { n[0]--; }",
    "kernel void long_one(global uint *n) {",
    "  uint x = n[0];",
    "  for (uint i = 0; i < 1500000000u; i++) x = (x ^ (x >> 7)) * 1664525u + i;",
    "  n[0] = x;",
    "}"
  };

  private final Map<String, cl_kernel> kernels = new HashMap<>();
  private final cl_command_queue queue;
  private final cl_mem buffer;

  private MixedLoad() {
    CL.setExceptionsEnabled(true);
    Device device = Device.open();
    cl_context context = device.context();
    queue = device.queue();
    buffer = CL.clCreateBuffer(context, 0, BYTES, null, null);
    CL.clReleaseMemObject(CL.clCreateBuffer(context, 0, 3 * BYTES, null, null));
    String[] source = {String.join("\n", SOURCE)};
    cl_program program = CL.clCreateProgramWithSource(context, 1, source, null, null);
    CL.clBuildProgram(program, 0, null, null, null, null);
    for (String name : new String[] {"hot", "rare", "long_one"}) {
      kernels.put(name, CL.clCreateKernel(program, name, null));
      CL.clSetKernelArg(kernels.get(name), 0, 8, Pointer.to(buffer));
    }
    CL.clFinish(queue);
    CL.setExceptionsEnabled(false);
  }

  public static void main(String[] args) throws Exception {
    MixedLoad load = new MixedLoad();
    long launches = 0;
    for (String step : args) {
      String[] parts = step.split("=", 2);
      if (parts[0].equals("Sample")) {
        changeSampling(parts[1], launches);
        continue;
      }
      for (int i = Integer.parseInt(parts[1]); i > 0; i--, launches++) {
        load.batch(parts[0]);
      }
    }
  }

  private void batch(String kernel) {
    if (kernel.equals("fail")) {
      CL.clSetKernelArg(kernels.get("hot"), 9, 8, Pointer.to(buffer));
      CL.clFinish(queue);
      return;
    }
    long[] one = {1};
    Pointer host = Pointer.to(new byte[BYTES]);
    CL.clEnqueueWriteBuffer(queue, buffer, true, 0, BYTES, host, 0, null, null);
    CL.clEnqueueNDRangeKernel(queue, kernels.get(kernel), 1, null, one, one, 0, null, null);
    CL.clEnqueueReadBuffer(queue, buffer, true, 0, BYTES, host, 0, null, null);
  }

  private static void changeSampling(String sample, long batches) throws Exception {
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    ObjectName name = new ObjectName("io.gpuspan:type=Sampling");
    while (!server.isRegistered(name) || !allSampledOut(server, name, batches)) {
      Thread.sleep(20);
    }
    server.setAttribute(name, new Attribute("Sample", sample));
    System.out.println("now " + server.getAttribute(name, "Sample"));
  }

  private static boolean allSampledOut(MBeanServer server, ObjectName name, long batches)
      throws Exception {
    long sampledOut = (Long) server.getAttribute(name, "SpansSampledOut");
    return sampledOut > 9 * batches && sampledOut == (Long) server.getAttribute(name, "SpansSeen");
  }
}
