package io.gpuspan.exporter.batch;

import java.time.Instant;
import java.util.function.LongSupplier;

/**
 * Relates the records' monotonic clock to the wall clock. A batch takes one offset for all its
 * spans, so a step of the wall clock moves later batches and distorts none.
 */
public final class WallClock {
  private static final long PRECISE_NS = 2000;
  private static final int ATTEMPTS = 20;

  private final LongSupplier recordClock;
  private volatile long offset;

  public WallClock(LongSupplier recordClock) {
    this.recordClock = recordClock;
    adjust();
  }

  public long offset() {
    return offset;
  }

  public long recordTime() {
    return recordClock.getAsLong();
  }

  public long now() {
    return recordClock.getAsLong() + offset;
  }

  /** Follows a step or a drift of the wall clock, but not the jitter of reading two clocks. */
  public void adjust() {
    for (int attempt = 1; attempt <= ATTEMPTS; attempt++) {
      long before = recordClock.getAsLong();
      Instant wall = Instant.now();
      long spread = recordClock.getAsLong() - before;
      if (spread < PRECISE_NS || attempt == ATTEMPTS) {
        long measured =
            wall.getEpochSecond() * 1_000_000_000 + wall.getNano() - before - spread / 2;
        offset = Math.abs(measured - offset) > PRECISE_NS + spread ? measured : offset;
        return;
      }
    }
  }
}
