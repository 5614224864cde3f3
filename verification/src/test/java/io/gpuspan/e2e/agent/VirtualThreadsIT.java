package io.gpuspan.e2e.agent;

import static org.assertj.core.api.Assertions.assertThat;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.sun.jna.Function;
import com.sun.jna.PointerType;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import io.gpuspan.e2e.Spans;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.cl_mem;
import org.junit.jupiter.api.Test;

class VirtualThreadsIT {
  private static final int THREADS = 8;
  private static final int ROUNDS = 10;

  /** Each thread's work has a size of its own, by which its device spans can be told. */
  static final class App {
    public static void main(String[] arguments) throws Exception {
      List<Callable<Object>> tasks = new ArrayList<>();
      for (int i = 1; i <= THREADS; i++) {
        int size = 16 * i;
        Device device = Device.open();
        tasks.add(() -> work(device, size));
      }
      VirtualThreads.run(tasks);
    }

    private static Object work(Device device, int size) throws InterruptedException {
      Thread.currentThread().setName(Integer.toString(size));
      cl_mem buffer = CL.clCreateBuffer(device.context(), CL.CL_MEM_READ_WRITE, size, null, null);
      Kernel kernel = new AparapiApp.Twice();
      for (int round = 0; round < ROUNDS; round++) {
        upload(device, buffer, size);
        kernel.execute(Range.create(size / 4, 4));
      }
      return size;
    }

    /** Parks in the middle of its span, and may come back on another carrier. */
    private static void upload(Device device, cl_mem buffer, int size) throws InterruptedException {
      Pointer host = Pointer.to(new byte[size]);
      for (int i = 0; i < 2; i++) {
        CL.clEnqueueWriteBuffer(device.queue(), buffer, true, 0, size, host, 0, null, null);
        Thread.sleep(1);
      }
    }
  }

  static final class VirtualThreads {
    /** By reflection, since this class is compiled for Java 17. */
    static void run(List<Callable<Object>> tasks) throws Exception {
      Object threads = Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
      for (Future<Object> task : ((ExecutorService) threads).invokeAll(tasks)) {
        task.get();
      }
    }
  }

  /** An argument that parks its thread while JNA converts it, as a contended lock would. */
  public static final class SlowQueue extends PointerType {
    @Override
    public Object toNative() {
      LockSupport.parkNanos(1_000_000);
      return super.toNative();
    }

    public static void main(String[] arguments) throws Exception {
      SlowQueue queue = new SlowQueue();
      queue.setPointer(new com.sun.jna.Pointer(Device.open().queueAddress()));
      Function flush = Function.getFunction("OpenCL", "clFlush");
      Callable<Object> call = () -> flush.invokeInt(new Object[] {queue});
      VirtualThreads.run(Collections.nCopies(THREADS * ROUNDS, call));
    }
  }

  /** JOCL gives each such read's event to an executor. Here that parks, as under contention. */
  static final class SlowExecutor {
    public static void main(String[] arguments) throws Exception {
      Field field = CL.class.getDeclaredField("referenceReleaseExecutor");
      field.setAccessible(true);
      ThreadPoolExecutor executor = (ThreadPoolExecutor) field.get(null);
      ThreadFactory usual = executor.getThreadFactory();
      executor.setKeepAliveTime(1, TimeUnit.NANOSECONDS);
      executor.setThreadFactory(
          task -> {
            LockSupport.parkNanos(1_000_000);
            return usual.newThread(task);
          });
      Device device = Device.open();
      cl_mem buffer = CL.clCreateBuffer(device.context(), CL.CL_MEM_READ_WRITE, 8, null, null);
      Pointer host = Pointer.to(ByteBuffer.allocateDirect(8));
      Callable<Object> read =
          () -> CL.clEnqueueReadBuffer(device.queue(), buffer, false, 0, 8, host, 0, null, null);
      VirtualThreads.run(Collections.nCopies(THREADS * ROUNDS, read));
      CL.clFinish(device.queue());
    }
  }

  @Test
  void aJoclTransferThatParksKeepsItsNativeCall() {
    Result result = Jvm.app(Jdk.JDK25, SlowExecutor.class).run();

    assertThat(result.assertSuccess().spans().named("CL.clEnqueueReadBuffer"))
        .hasSize(THREADS * ROUNDS)
        .allSatisfy(
            call -> assertThat(call.children().names()).containsExactly("clEnqueueReadBuffer"));
    assertThat(result.notices()).isEmpty();
  }

  @Test
  void aJnaCallThatParksKeepsItsNativeCall() {
    Result result = Jvm.app(Jdk.JDK25, SlowQueue.class).run();

    assertThat(result.assertSuccess().spans().named("JNA.clFlush"))
        .hasSize(THREADS * ROUNDS)
        .allSatisfy(call -> assertThat(call.children().names()).containsExactly("clFlush"));
    assertThat(result.notices()).isEmpty();
  }

  @Test
  void workStaysWithItsVirtualThreadAcrossCarriers() {
    Result result =
        Jvm.app(Jdk.JDK25, App.class)
            .option("methods", App.class.getName() + "#upload")
            .flags("-Djdk.virtualThreadScheduler.parallelism=3")
            .run()
            .assertSuccess();
    Spans spans = result.spans();

    assertThat(result.notices()).isEmpty();
    assertThat(spans.named("App.upload")).hasSize(THREADS * ROUNDS);
    for (Span upload : spans.named("App.upload")) {
      assertThat(upload.descendants().layer("device"))
          .extracting(copy -> copy.number("gpu.copy.bytes"))
          .containsExactly(size(upload), size(upload));
    }
    assertThat(spans.named("Twice.execute")).hasSize(THREADS * ROUNDS);
    for (Span execute : spans.named("Twice.execute")) {
      Span launch = execute.descendants().layer("device").named("Twice").single();
      assertThat(launch.numbers("gpu.kernel.grid_size")).startsWith(size(execute) / 4);
    }
  }

  private static long size(Span call) {
    return Long.parseLong(call.text("thread.name"));
  }
}
