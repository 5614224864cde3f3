package io.gpuspan.e2e.incident;

import static io.gpuspan.e2e.incident.Kernels.ONE;
import static org.jocl.CL.clEnqueueNDRangeKernel;
import static org.jocl.CL.clFinish;

import com.aparapi.Kernel;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.context.Context;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.Deflater;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_event;
import org.jocl.cl_queue_properties;

/** Hangs in the way that its argument names, until its input gives a line or ends. */
final class StallApp {
  static final String FIRST_TRACE = "1".repeat(32);
  static final String SECOND_TRACE = "2".repeat(32);
  static final String REQUEST_SPAN = "3".repeat(16);

  static volatile byte[] garbage;

  private final Kernels all = new Kernels();
  private final cl_command_queue queue = all.queue;

  private StallApp() {}

  public static void main(String[] args) throws Exception {
    if (args[0].equals("aparapi")) {
      new Endless().execute(1); // @execute
      return;
    }
    StallApp app = new StallApp();
    if (!args[0].equals("pinned")) {
      app.all.openOnInput();
    }
    switch (args[0]) {
      case "wait" -> app.launchAndWait();
      case "requests" -> app.twoRequests();
      case "burst" -> app.burst();
      case "deep" -> app.deep();
      case "pinned" -> app.pinned();
      case "brim" -> app.brim();
      case "beside" -> app.besideALongPin();
      case "user" -> app.userEvent();
      case "unordered" -> app.unordered();
      case "unawaited" -> app.unawaited();
      case "polled" -> app.polled();
      default -> app.idle();
    }
    System.out.println("done");
  }

  private void launchAndWait() {
    clEnqueueNDRangeKernel(queue, all.gate, 1, null, ONE, null, 0, null, null); // @gate
    for (int i = 0; i < 3; i++) {
      clEnqueueNDRangeKernel(queue, all.tick, 1, null, ONE, null, 0, null, null); // @behind
    }
    clFinish(queue); // @wait
  }

  private static Runnable inRequest(String trace, Runnable work) {
    SpanContext span =
        SpanContext.create(trace, REQUEST_SPAN, TraceFlags.getSampled(), TraceState.getDefault());
    return Context.root().with(Span.wrap(span)).wrap(work);
  }

  private void twoRequests() throws InterruptedException {
    inRequest(FIRST_TRACE, this::launchGate).run();
    Thread victim = new Thread(inRequest(SECOND_TRACE, this::launchTick), "victim");
    victim.start();
    victim.join();
  }

  private void launchGate() {
    clEnqueueNDRangeKernel(queue, all.gate, 1, null, ONE, null, 0, null, null); // @alone
  }

  private void launchTick() {
    clEnqueueNDRangeKernel(queue, all.tick, 1, null, ONE, null, 0, null, null);
    clFinish(queue); // @victim
  }

  /** Far more than are followed, so that what comes next is not. */
  private void useUpFollowing() {
    for (int i = 0; i < 20_000; i++) {
      clEnqueueNDRangeKernel(queue, all.tick, 1, null, ONE, null, 0, null, null); // @many
    }
  }

  private void burst() {
    useUpFollowing();
    for (int i = 0; i < 100; i++) {
      clEnqueueNDRangeKernel(
          queue, i == 50 ? all.gate : all.tick, 1, null, ONE, null, 0, null, null);
    }
    clFinish(queue);
  }

  /** More different launches than a queue can list come before the one that hangs. */
  private void deep() {
    all.launchInTurns(3000);
    launchGate();
    clFinish(queue);
  }

  /** JOCL pins the array, so JDK 17 cannot collect, and each thread that allocates stops. */
  private void pinned() {
    Thread main = Thread.currentThread();
    new Thread(() -> allocateOnceInRead(main)).start();
    launchGate();
    Pointer array = Pointer.to(new int[1]);
    CL.clEnqueueReadBuffer(queue, all.shared, true, 0, 4, array, 0, null, null); // @pinned
  }

  /** Pins an array when the next collection is nearly due, and allocates nothing meanwhile. */
  private void brim() {
    Pointer array = Pointer.to(new int[1]);
    allocateUntilCollection();
    for (long left = allocateUntilCollection() * 9 / 10; left > 0; left--) {
      garbage = new byte[4096];
    }
    launchGate();
    CL.clEnqueueReadBuffer(queue, all.shared, true, 0, 4, array, 0, null, null);
  }

  /** The next collection is near, and another thread compresses for seconds with its pin held. */
  private void besideALongPin() throws InterruptedException {
    byte[] text = new byte[8 << 20];
    byte[] packed = new byte[text.length];
    Random random = new Random(1);
    for (int i = 0; i < text.length; i++) {
      text[i] = (byte) random.nextInt(2);
    }
    Deflater deflater = new Deflater(Deflater.BEST_COMPRESSION);
    deflater.setInput(text);
    Thread other = new Thread(() -> deflater.deflate(packed));
    other.setDaemon(true);
    Pointer array = Pointer.to(new int[1]);
    CL.clEnqueueReadBuffer(queue, all.shared, true, 0, 4, array, 0, null, null);
    allocateUntilCollection();
    for (long left = allocateUntilCollection() * 7 / 10; left > 0; left--) {
      garbage = new byte[4096];
    }
    other.start();
    Thread.sleep(300);
    CL.clEnqueueReadBuffer(queue, all.shared, true, 0, 4, array, 0, null, null);
    other.join(100);
    System.out.println(other.isAlive() ? "did not wait" : "waited");
    Runtime.getRuntime().halt(0); // an exit would allocate
  }

  private static long allocateUntilCollection() {
    GarbageCollectorMXBean young =
        ManagementFactory.getGarbageCollectorMXBeans().stream()
            .filter(bean -> bean.getName().matches(".*Young.*|Copy|.*Scavenge"))
            .findFirst()
            .orElseThrow();
    long arrays = 0;
    for (long before = young.getCollectionCount(); young.getCollectionCount() == before; arrays++) {
      garbage = new byte[4096];
    }
    return arrays;
  }

  static void allocateOnceInRead(Thread reader) {
    while (!reader.getStackTrace()[0].getMethodName().equals("clEnqueueReadBufferNative")) {
      LockSupport.parkNanos(10_000_000);
    }
    while (true) {
      garbage = new byte[64];
    }
  }

  /** All work has finished, though nothing has seen it do so. */
  private void userEvent() {
    useUpFollowing();
    CL.clFlush(queue);
    CL.clWaitForEvents(1, new cl_event[] {CL.clCreateUserEvent(all.context, null)}); // @user
  }

  /** The oldest command is held back on purpose, and does not hold up the other. */
  private void unordered() {
    cl_queue_properties properties = new cl_queue_properties();
    properties.addProperty(CL.CL_QUEUE_PROPERTIES, CL.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_command_queue any = all.newQueue(properties);
    cl_event[] never = {CL.clCreateUserEvent(all.context, null)};
    cl_event hung = new cl_event();
    clEnqueueNDRangeKernel(any, all.tick, 1, null, ONE, null, 1, never, null);
    clEnqueueNDRangeKernel(any, all.gate, 1, null, ONE, null, 0, null, hung);
    CL.clWaitForEvents(1, new cl_event[] {hung});
  }

  private void unawaited() throws InterruptedException {
    launchGate();
    CL.clFlush(queue);
    Thread.sleep(Long.MAX_VALUE);
  }

  private void polled() throws InterruptedException {
    cl_event event = new cl_event();
    clEnqueueNDRangeKernel(queue, all.gate, 1, null, ONE, null, 0, null, event); // @polled
    CL.clFlush(queue);
    for (int[] status = {1}; status[0] > 0; Thread.sleep(10)) {
      CL.clGetEventInfo(event, CL.CL_EVENT_COMMAND_EXECUTION_STATUS, 4, Pointer.to(status), null);
    }
  }

  /** Its work is done at once, but it is long in finding out. */
  private void idle() throws InterruptedException {
    launchTick();
    for (int i = 0; i < 2000; i++) {
      clEnqueueNDRangeKernel(queue, all.tick, 1, null, ONE, null, 0, null, null);
    }
    CL.clFlush(queue);
    Thread.sleep(Long.getLong("idle"));
    clFinish(queue);
  }

  static final class Endless extends Kernel {
    private final int[] number = {1};

    @Override
    public void run() {
      while (atomicAdd(number, 0, 2) != 0) {
        number[0] = number[0] | 1;
      }
    }
  }
}
