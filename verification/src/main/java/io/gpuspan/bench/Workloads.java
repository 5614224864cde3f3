package io.gpuspan.bench;

import com.aparapi.Range;
import io.gpuspan.demo.Transpose.TransposeKernel;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;

/** The OpenCL programs that are measured. Each prints its one figure as its last line. */
public final class Workloads {
  private static final int SOAK_LAUNCHES = 10_000_000;

  private Workloads() {}

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "calibrate" -> System.out.println(stepsFor(Integer.parseInt(args[1])));
      case "launch" ->
          System.out.println(launchNanos(Integer.parseInt(args[1]), Integer.parseInt(args[2])));
      case "memory" -> {
        launchNanos(0, 1);
        System.out.println(Footprint.statusMegabytes("VmHWM"));
      }
      // So few calls a second take longer to get compiled.
      case "transpose" -> System.out.println(transposeNanos(new Pace(20_000, 40, 100)));
      case "warming-up" -> System.out.println(transposeNanos(new Pace(0, 1, 10_000)));
      case "virtual-threads" -> System.out.println(bytesPerParkedVirtualThread());
      case "soak" -> soak();
      default -> throw new IllegalArgumentException("no such workload: " + args[0]);
    }
  }

  private static long stepsFor(int micros) {
    int steps = 100_000;
    Launcher launcher = new Launcher(steps);
    long best = Long.MAX_VALUE;
    for (int round = 0; round < 20; round++) {
      long start = System.nanoTime();
      launcher.launchAndFinish(Launcher.LAUNCHES_PER_FINISH);
      best = Math.min(best, System.nanoTime() - start);
    }
    return micros * 1000L * Launcher.LAUNCHES_PER_FINISH * steps / best;
  }

  private static double launchNanos(int steps, int threads) throws InterruptedException {
    List<Runnable> rounds = new ArrayList<>();
    for (int i = 0; i < threads; i++) {
      Launcher launcher = new Launcher(steps);
      rounds.add(() -> launcher.launchAndFinish(Launcher.LAUNCHES_PER_FINISH));
    }
    return Pace.STEADY.nanosPerRound(rounds) / Launcher.LAUNCHES_PER_FINISH;
  }

  private static double transposeNanos(Pace pace) throws InterruptedException {
    int size = 1024;
    TransposeKernel kernel = new TransposeKernel(size);
    kernel.setExplicit(true);
    Range range = Range.create2D(size, size, 8, 8);
    return pace.nanosPerRound(List.of(() -> kernel.put(kernel.in).execute(range).get(kernel.out)));
  }

  /** Each thread launches once and then parks until it is weighed. It needs JDK 21 or later. */
  private static double bytesPerParkedVirtualThread() throws Exception {
    int threads = 100_000;
    Launcher launcher = new Launcher(0);
    Executor executor =
        (Executor) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    CountDownLatch warmedUp = new CountDownLatch(threads);
    for (int i = 0; i < threads; i++) {
      executor.execute(
          () -> {
            launcher.launchAndFinish(1);
            warmedUp.countDown();
          });
    }
    warmedUp.await();
    Thread.sleep(2000);
    double before = Footprint.liveHeapMegabytes();
    Semaphore weighed = new Semaphore(0);
    CountDownLatch launched = new CountDownLatch(threads);
    for (int i = 0; i < threads; i++) {
      executor.execute(
          () -> {
            launcher.launchAndFinish(1);
            launched.countDown();
            weighed.acquireUninterruptibly();
          });
    }
    launched.await();
    Thread.sleep(2000);
    double after = Footprint.liveHeapMegabytes();
    weighed.release(threads); // an unreachable semaphore would let its waiters be collected
    return (after - before) * 1e6 / threads;
  }

  private static void soak() throws IOException, InterruptedException {
    Launcher launcher = new Launcher(0);
    System.out.printf(
        "%12s %14s %14s %12s%n", "launches", "live heap MB", "resident MB", "live events");
    for (int done = 0; done < SOAK_LAUNCHES; ) {
      launcher.launchAndFinish(Launcher.LAUNCHES_PER_FINISH);
      done += Launcher.LAUNCHES_PER_FINISH;
      if (done % (SOAK_LAUNCHES / 10) == 0) {
        Thread.sleep(200);
        System.out.printf(
            "%12d %14.1f %14.1f %12d%n",
            done,
            Footprint.liveHeapMegabytes(),
            Footprint.statusMegabytes("VmRSS"),
            launcher.liveEvents());
      }
    }
  }
}
