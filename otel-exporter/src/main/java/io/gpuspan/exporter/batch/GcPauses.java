package io.gpuspan.exporter.batch;

import java.util.ArrayList;
import java.util.List;

/** The latest garbage-collection pauses. */
public final class GcPauses {
  private static final int CAPACITY = 256;

  record Pause(long start, long end) {}

  private final long[] starts = new long[CAPACITY];
  private final long[] ends = new long[CAPACITY];
  private long count;

  public void add(long start, long end) {
    int slot = (int) (count++ % CAPACITY);
    starts[slot] = start;
    ends[slot] = end;
  }

  List<Pause> overlapping(long start, long end) {
    List<Pause> found = new ArrayList<>();
    for (long i = count - 1; i >= Math.max(0, count - CAPACITY); i--) {
      int slot = (int) (i % CAPACITY);
      if (ends[slot] <= start) {
        break;
      }
      if (starts[slot] < end) {
        found.add(new Pause(starts[slot], ends[slot]));
      }
    }
    return found;
  }
}
