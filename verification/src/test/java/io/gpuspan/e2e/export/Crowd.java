package io.gpuspan.e2e.export;

import io.gpuspan.e2e.agent.Device;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import org.jocl.CL;
import org.jocl.cl_kernel;
import org.jocl.cl_program;

/**
 * {@code Crowd platform|virtual THREADS ROUNDS}: each thread launches, allocates and frees so many
 * times, and then stays alive until all have. It prints the live heap of that moment, in bytes.
 */
public final class Crowd {
  private static volatile boolean over;

  public static void main(String[] args) throws Exception {
    CL.setExceptionsEnabled(true);
    Device device = Device.open();
    String[] source = {"kernel void tick() {}"};
    cl_program program = CL.clCreateProgramWithSource(device.context(), 1, source, null, null);
    CL.clBuildProgram(program, 0, null, null, null, null);
    cl_kernel kernel = CL.clCreateKernel(program, "tick", null);
    int count = Integer.parseInt(args[1]);
    int rounds = Integer.parseInt(args[2]);
    CountDownLatch done = new CountDownLatch(count);
    Runnable work =
        () -> {
          launch(device, kernel, rounds);
          done.countDown();
          while (!over) {
            LockSupport.park();
          }
        };
    ThreadFactory factory = args[0].equals("virtual") ? virtualThreads() : Thread::new;
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      threads.add(factory.newThread(work));
      threads.get(i).start();
    }
    done.await();
    System.gc();
    System.out.println(Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory());
    over = true;
    threads.forEach(LockSupport::unpark);
  }

  private static void launch(Device device, cl_kernel kernel, int rounds) {
    long[] one = {1};
    for (int round = 1; round <= rounds; round++) {
      CL.clEnqueueNDRangeKernel(device.queue(), kernel, 1, null, one, one, 0, null, null);
      CL.clReleaseMemObject(CL.clCreateBuffer(device.context(), 0, 1024, null, null));
      if (round % 10 == 0 || round == rounds) {
        CL.clFinish(device.queue());
      }
    }
  }

  /** By reflection, since this class is compiled for Java 17. */
  private static ThreadFactory virtualThreads() throws ReflectiveOperationException {
    Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
    return (ThreadFactory)
        Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
  }
}
