package io.gpuspan.bench;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;

/** Times repeated work, after a warm-up in which the JIT compiler can finish. */
record Pace(long warmUpMs, int slices, long sliceMs) {
  static final String QUICK = "bench.quick";
  static final Pace STEADY =
      Boolean.getBoolean(QUICK) ? new Pace(3000, 100, 10) : new Pace(6000, 200, 10);

  /**
   * Repeats each round on a thread of its own, and divides each slice of wall time by the rounds
   * done in it. Returns the lower quartile, which a busy neighbour hardly moves.
   */
  double nanosPerRound(List<Runnable> rounds) throws InterruptedException {
    return nanosPerRound(rounds, Thread::new);
  }

  double nanosPerRound(List<Runnable> rounds, ThreadFactory factory) throws InterruptedException {
    LongAdder done = new LongAdder();
    AtomicBoolean stop = new AtomicBoolean();
    List<Thread> threads = new ArrayList<>();
    for (Runnable round : rounds) {
      round.run();
      threads.add(
          factory.newThread(
              () -> {
                while (!stop.get()) {
                  round.run();
                  done.increment();
                }
              }));
    }
    threads.forEach(Thread::start);
    Thread.sleep(warmUpMs);
    double[] nanos = new double[slices];
    for (int slice = 0; slice < slices; slice++) {
      long start = awaitRound(done);
      long before = done.sum();
      Thread.sleep(sliceMs);
      nanos[slice] = (double) (awaitRound(done) - start) / (done.sum() - before);
    }
    stop.set(true);
    for (Thread thread : threads) {
      thread.join();
    }
    Arrays.sort(nanos);
    return nanos[slices / 4];
  }

  /** Returns the time just after a round has ended, so that long rounds are counted whole. */
  private static long awaitRound(LongAdder done) {
    for (long seen = done.sum(); done.sum() == seen; ) {
      Thread.onSpinWait();
    }
    return System.nanoTime();
  }
}
