package io.gpuspan.exporter.queues;

import io.gpuspan.hooks.RequestTally;
import io.gpuspan.model.RequestRecord;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells one file how many requests have ended, from its start until {@link #stop}. */
final class RequestCounter {
  /** How long counts may wait for a line that other records need anyway. */
  private static final long PATIENCE_NS = 10_000_000_000L;

  private final RequestTally tally;
  private @Nullable Map<String, Long> told;
  private @Nullable Map<String, Long> last;
  private long toldAtNs;

  RequestCounter(RequestTally tally) {
    this.tally = tally;
  }

  synchronized void start() {
    told = tally.startReading();
  }

  synchronized void stop() {
    last = last == null ? tally.read() : last;
  }

  /** Adds the counts that have changed, if they are due, until the list has so many records. */
  synchronized void moveTo(List<RequestRecord> records, int most, long nowNs) {
    boolean isDue = last != null || !records.isEmpty() || Math.abs(nowNs - toldAtNs) >= PATIENCE_NS;
    if (told == null || !isDue) {
      return;
    }
    for (Map.Entry<String, Long> now : (last == null ? tally.read() : last).entrySet()) {
      long before = told.getOrDefault(now.getKey(), 0L);
      if (now.getValue() > before && records.size() < most) {
        records.add(new RequestRecord.Count(now.getKey(), before, now.getValue() - before, nowNs));
        told.put(now.getKey(), now.getValue());
        toldAtNs = nowNs;
      }
    }
  }
}
