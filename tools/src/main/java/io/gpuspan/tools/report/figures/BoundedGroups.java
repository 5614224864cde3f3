package io.gpuspan.tools.report.figures;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Accumulators by key, of which there are only so many however varied the input is. */
public final class BoundedGroups<K, V> {
  public static final int LIMIT = 5_000;

  private final Map<K, V> groups = new LinkedHashMap<>();
  private final Supplier<V> factory;
  private final V discard;
  private long overflow;

  public BoundedGroups(Supplier<V> factory) {
    this.factory = factory;
    discard = factory.get();
  }

  /** Returns the key's accumulator or, past the limit, one that nobody reads. */
  public V of(K key) {
    V group = groups.get(key);
    if (group != null) {
      return group;
    }
    if (groups.size() == LIMIT) {
      overflow++;
      return discard;
    }
    group = factory.get();
    groups.put(key, group);
    return group;
  }

  /** Returns the key's accumulator, or an empty one that is not kept. */
  public V get(K key) {
    V group = groups.get(key);
    return group != null ? group : factory.get();
  }

  public Set<Map.Entry<K, V>> entries() {
    return groups.entrySet();
  }

  public Collection<V> values() {
    return groups.values();
  }

  /** Returns how many spans found no room. */
  public long overflow() {
    return overflow;
  }
}
