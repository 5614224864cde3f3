package io.gpuspan.hooks.record;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Carries values of unbounded variety, such as thread names and the {@link CallDetails} of a call,
 * to the drain thread. The newest replace the oldest, whose handles then find nothing, never a
 * wrong value.
 */
public final class RecentValues {
  private record Entry(int handle, Object value) {}

  private static final int CAPACITY = 1 << 14;
  private static final AtomicInteger LAST = new AtomicInteger();
  private static final AtomicReferenceArray<Entry> ENTRIES = new AtomicReferenceArray<>(CAPACITY);

  private RecentValues() {}

  /** Returns a handle, which is never 0. */
  static int add(Object value) {
    int handle = LAST.incrementAndGet() | Integer.MIN_VALUE;
    ENTRIES.set(handle & (CAPACITY - 1), new Entry(handle, value));
    return handle;
  }

  /** Whether the handle will stay good for long enough to be written into one more record. */
  static boolean isFresh(int handle) {
    return handle != 0 && ((LAST.get() - handle) & Integer.MAX_VALUE) < CAPACITY / 4;
  }

  public static @Nullable Object value(int handle) {
    Entry entry = ENTRIES.get(handle & (CAPACITY - 1));
    return entry != null && entry.handle == handle ? entry.value : null;
  }
}
