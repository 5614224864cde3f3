package io.gpuspan.tools.report.spans;

import org.jspecify.annotations.Nullable;

/**
 * The origins of the last 131,072 spans. Nearly every span is put here, so they are kept in a ring:
 * references scattered over a hash table cost the garbage collector more than the report itself.
 */
public final class RecentJavaCallers {
  private static final int BITS = 17;
  public static final int SLOTS = 1 << BITS;

  private final long[] keys = new long[SLOTS];
  private final @Nullable JavaCaller[] origins = new JavaCaller[SLOTS];

  /** For each bucket of keys, its latest slot; and for each slot, the one before in its bucket. */
  private final int[] latest = new int[SLOTS];

  private final int[] previous = new int[SLOTS];
  private int newest;

  public @Nullable JavaCaller get(long key) {
    // A link that leads to a newer slot is stale: the ring has come round since.
    int lastAge = -1;
    for (int slot = latest[bucket(key)]; age(slot) > lastAge; slot = previous[slot]) {
      if (keys[slot] == key) {
        return origins[slot];
      }
      lastAge = age(slot);
    }
    return null;
  }

  public void put(long key, JavaCaller origin) {
    newest = (newest + 1) & (SLOTS - 1);
    keys[newest] = key;
    origins[newest] = origin;
    previous[newest] = latest[bucket(key)];
    latest[bucket(key)] = newest;
  }

  private int age(int slot) {
    return (newest - slot) & (SLOTS - 1);
  }

  private static int bucket(long key) {
    return (int) ((key * 0xD1B54A32D192ED03L) >>> (Long.SIZE - BITS));
  }
}
