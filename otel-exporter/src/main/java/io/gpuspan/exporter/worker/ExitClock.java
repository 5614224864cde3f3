package io.gpuspan.exporter.worker;

import java.io.File;
import org.jspecify.annotations.Nullable;

/**
 * The clock of the last export's time limit. It stands still while the export is ready to run and
 * is given no processor, since the limit is there for receivers and devices that do not answer.
 */
public final class ExitClock {
  /** However starved, a process must end. With the limit itself, this makes 30 s. */
  private static final long LONGEST_STOP_NS = 25_000_000_000L;

  // Only the exiting thread writes these.
  private static volatile long stoppedNs;
  private static @Nullable Starvation starvation;

  private ExitClock() {}

  public static long now() {
    return System.nanoTime() - stoppedNs;
  }

  /** Takes the time that the export was starved of since the last call off the clock. */
  public static void adjust() {
    try {
      starvation = starvation != null ? starvation : new Starvation(new File("/proc/self/task"));
      stoppedNs = Math.min(LONGEST_STOP_NS, starvation.totalNs(System.nanoTime()));
    } catch (OutOfMemoryError | SecurityException e) {
      // Then the clock runs on.
    }
  }
}
