package io.gpuspan.tools.report.figures;

import java.util.Arrays;
import java.util.function.LongConsumer;

/**
 * The time covered by intervals that may overlap and may come in any order.
 *
 * <p>Starts and ends are sorted apart from each other, which leaves their union as it was. When
 * room runs out, the earlier half is retired into a sum. An interval that then reaches back into
 * retired time is taken to overlap nothing there, and the total is no longer {@link #exact}.
 */
public final class IntervalUnion {
  private final int capacity;
  private final LongConsumer beforeRetiring;
  private long[] starts = new long[16];
  private long[] ends = new long[16];
  private int size;
  private boolean merged = true;
  private boolean exact = true;
  private long retiredNs;
  private long retiredUntil = Long.MIN_VALUE;
  private long first = Long.MAX_VALUE;
  private long last = Long.MIN_VALUE;

  /**
   * Makes an empty union.
   *
   * @param ordinal how many the caller has made before; only the first few get much room
   * @param beforeRetiring is told the time before which {@link #within} will soon know nothing
   */
  public IntervalUnion(int ordinal, LongConsumer beforeRetiring) {
    this.capacity = ordinal < 16 ? 1 << 16 : 1 << 9;
    this.beforeRetiring = beforeRetiring;
  }

  public void add(long start, long end) {
    first = Math.min(first, start);
    last = Math.max(last, end);
    if (size == starts.length) {
      makeRoom();
    }
    if (start < retiredUntil) {
      exact = false;
      retiredNs += Math.min(end, retiredUntil) - start;
    }
    if (end <= retiredUntil) {
      return;
    }
    // Most intervals come in order, and then nothing ever needs sorting.
    if (merged && size > 0 && start >= starts[size - 1] && start <= ends[size - 1]) {
      ends[size - 1] = Math.max(ends[size - 1], end);
    } else {
      merged &= size == 0 || start > ends[size - 1];
      starts[size] = Math.max(start, retiredUntil);
      ends[size++] = end;
    }
  }

  public boolean exact() {
    return exact;
  }

  public long first() {
    return first;
  }

  public long last() {
    return last;
  }

  public long retiredUntil() {
    return retiredUntil;
  }

  public long total() {
    return Math.min(last - first, retiredNs + within(first, last));
  }

  /** Returns how much of this stretch, which must not be retired, is covered. */
  public long within(long from, long to) {
    merge();
    int found = Arrays.binarySearch(ends, 0, size, from);
    long covered = 0;
    for (int i = found < 0 ? -found - 1 : found; i < size && starts[i] < to; i++) {
      covered += Math.min(ends[i], to) - Math.max(starts[i], from);
    }
    return covered;
  }

  private void makeRoom() {
    if (size < capacity) {
      starts = Arrays.copyOf(starts, size * 2);
      ends = Arrays.copyOf(ends, size * 2);
      return;
    }
    merge();
    int retiring = size - capacity / 2;
    if (retiring > 0) {
      long until = ends[retiring - 1];
      beforeRetiring.accept(until);
      retiredNs += within(first, until);
      retiredUntil = until;
      size -= retiring;
      System.arraycopy(starts, retiring, starts, 0, size);
      System.arraycopy(ends, retiring, ends, 0, size);
    }
  }

  private void merge() {
    if (merged) {
      return;
    }
    Arrays.sort(starts, 0, size);
    Arrays.sort(ends, 0, size);
    int top = 0;
    for (int i = 1; i < size; i++) {
      if (starts[i] > ends[top]) {
        starts[++top] = starts[i];
      }
      ends[top] = ends[i];
    }
    size = top + 1;
    merged = true;
  }
}
