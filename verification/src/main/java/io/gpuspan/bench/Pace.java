package io.gpuspan.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;

/** Times repeated work, after a warm-up in which the JIT compiler can finish. */
record Pace(long warmUpMs, long measureMs) {
  static final String QUICK = "bench.quick";
  static final Pace STEADY =
      Boolean.getBoolean(QUICK) ? new Pace(4000, 2000) : new Pace(8000, 3000);

  /** Repeats each round on a thread of its own, and divides the wall time by all rounds done. */
  double nanosPerRound(List<Runnable> rounds) throws InterruptedException {
    LongAdder done = new LongAdder();
    AtomicBoolean stop = new AtomicBoolean();
    List<Thread> threads = new ArrayList<>();
    for (Runnable round : rounds) {
      round.run();
      threads.add(
          new Thread(
              () -> {
                while (!stop.get()) {
                  round.run();
                  done.increment();
                }
              }));
    }
    threads.forEach(Thread::start);
    Thread.sleep(warmUpMs);
    long start = awaitRound(done);
    long before = done.sum();
    Thread.sleep(measureMs);
    double nanos = (double) (awaitRound(done) - start) / (done.sum() - before);
    stop.set(true);
    for (Thread thread : threads) {
      thread.join();
    }
    return nanos;
  }

  /** Returns the time just after a round has ended, so that long rounds are counted whole. */
  private static long awaitRound(LongAdder done) {
    for (long seen = done.sum(); done.sum() == seen; ) {
      Thread.onSpinWait();
    }
    return System.nanoTime();
  }
}
