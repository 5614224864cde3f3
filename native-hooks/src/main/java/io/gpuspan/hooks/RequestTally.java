package io.gpuspan.hooks;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/**
 * How many of the application's requests have ended under each name, sampled or not, and with GPU
 * work or without. A name that finds no room is never counted, so no count is too low.
 */
public final class RequestTally {
  static final int MAX_NAMES = 1000;

  private final Map<String, AtomicLong> counts = new ConcurrentHashMap<>();
  private final AtomicBoolean hasHadReader = new AtomicBoolean();

  public void add(String name) {
    AtomicLong count = counts.get(name);
    if (count == null && counts.size() < MAX_NAMES) {
      counts.putIfAbsent(name, new AtomicLong());
      count = counts.get(name);
    }
    if (count != null) {
      count.incrementAndGet();
    }
  }

  public boolean isEmpty() {
    return counts.isEmpty();
  }

  public Map<String, Long> read() {
    Map<String, Long> now = new HashMap<>();
    counts.forEach((name, count) -> now.put(name, count.get()));
    return now;
  }

  /** Returns where a new reader starts. All that has been counted so far was for the first. */
  public Map<String, Long> startReading() {
    return hasHadReader.getAndSet(true) ? read() : new HashMap<>();
  }
}
