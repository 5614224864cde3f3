package io.gpuspan.bench;

import java.util.List;
import java.util.concurrent.ThreadFactory;
import org.jocl.CL;
import org.jocl.Pointer;

/**
 * {@code OwnShare WAY time|instructions} prints what one operation takes on the OpenCL driver that
 * does nothing, in {@code src/test/c/idle}. {@link Ways} has the ways.
 */
public final class OwnShare {
  private static final int INSTRUCTIONS = 0x7fff;
  private static final int WARM_UP_ROUNDS = 1_000_000;

  private OwnShare() {}

  public static void main(String[] args) throws Exception {
    Launcher launcher = new Launcher(1);
    Runnable operation = Ways.named(args[0], launcher);
    Runnable round =
        () -> {
          for (int i = 0; i < Launcher.LAUNCHES_PER_FINISH; i++) {
            operation.run();
          }
          CL.clFinish(launcher.queue);
        };
    ThreadFactory threads = args[0].equals("virtual") ? virtualThreads() : Thread::new;
    double figure =
        args[1].equals("time")
            ? Pace.STEADY.nanosPerRound(List.of(round), threads)
            : count(round, launcher);
    System.out.println(figure / Launcher.LAUNCHES_PER_FINISH);
  }

  private static ThreadFactory virtualThreads() throws ReflectiveOperationException {
    Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
    return (ThreadFactory)
        Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
  }

  private static long count(Runnable round, Launcher launcher) {
    long[] answer = new long[1];
    CL.clGetCommandQueueInfo(launcher.queue, INSTRUCTIONS, WARM_UP_ROUNDS, null, null);
    for (int i = 0; i < WARM_UP_ROUNDS + 2; i++) {
      round.run();
    }
    CL.clGetCommandQueueInfo(launcher.queue, INSTRUCTIONS, Long.BYTES, Pointer.to(answer), null);
    return answer[0];
  }
}
