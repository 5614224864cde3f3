package io.gpuspan.hooks.record;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Carries values of unbounded variety to the export threads. The newest replace the oldest, whose
 * handles then find nothing, never a wrong value.
 */
public final class RecentValues<T> {
  private static final class Entry<T> {
    final int handle;
    final T value;
    volatile boolean isPinned;

    /** Lets it outlast one more round, so that the records made under its pin are still read. */
    volatile boolean isSpared;

    Entry(int handle, T value) {
      this.handle = handle;
      this.value = value;
    }
  }

  private static final int MAX_CAPACITY = 1 << 14;
  private static final int MAX_FRESH = 1024;

  public static final RecentValues<String> THREAD_NAMES = new RecentValues<>(MAX_CAPACITY);

  /** Of values that can take some kilobytes each, a small heap holds fewer. */
  private static final int LARGE_CAPACITY =
      (int) Math.min(MAX_CAPACITY, Long.highestOneBit(Runtime.getRuntime().maxMemory() >> 16 | 64));

  public static final RecentValues<CallDetails> DETAILS = new RecentValues<>(LARGE_CAPACITY);
  public static final RecentValues<Labels> LABELS =
      new RecentValues<>(Math.max(64, LARGE_CAPACITY / 4));

  private final int capacity;
  private final int freshCount;
  private final AtomicInteger last = new AtomicInteger();
  private final AtomicReferenceArray<Entry<T>> entries;

  private RecentValues(int capacity) {
    this.capacity = capacity;
    freshCount = Math.min(capacity / 4, MAX_FRESH);
    entries = new AtomicReferenceArray<>(capacity);
  }

  /** Returns a handle, which is never 0. */
  int add(T value) {
    for (int tries = 1; ; tries++) {
      int handle = last.incrementAndGet() | Integer.MIN_VALUE;
      Entry<T> old = entries.get(handle & (capacity - 1));
      if (old == null || !(old.isPinned || old.isSpared) || tries > capacity) {
        entries.set(handle & (capacity - 1), new Entry<>(handle, value));
        return handle;
      }
      old.isSpared = false;
    }
  }

  /** Keeps the value from being replaced, unless all are pinned. */
  void pin(int handle) {
    Entry<T> entry = find(handle);
    if (entry != null) {
      entry.isPinned = true;
    }
  }

  void unpin(int handle) {
    Entry<T> entry = find(handle);
    if (entry != null && entry.isPinned) {
      entry.isSpared = !isFresh(handle);
      entry.isPinned = false;
    }
  }

  boolean isPinned(int handle) {
    Entry<T> entry = find(handle);
    return entry != null && entry.isPinned;
  }

  /**
   * Whether the handle will stay good for long enough to be written into one more record. The
   * flight recorder has room for twice the most that are fresh.
   */
  boolean isFresh(int handle) {
    return handle != 0 && ((last.get() - handle) & Integer.MAX_VALUE) < freshCount;
  }

  public @Nullable T value(int handle) {
    Entry<T> entry = find(handle);
    return entry == null ? null : entry.value;
  }

  private @Nullable Entry<T> find(int handle) {
    Entry<T> entry = entries.get(handle & (capacity - 1));
    return entry != null && entry.handle == handle ? entry : null;
  }
}
