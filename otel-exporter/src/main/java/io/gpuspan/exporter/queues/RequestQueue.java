package io.gpuspan.exporter.queues;

import io.gpuspan.exporter.batch.Parents.Parent;
import io.gpuspan.hooks.RequestSpans;
import io.gpuspan.hooks.record.FollowedSpan;
import io.gpuspan.model.Notices;
import io.gpuspan.model.RequestRecord;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The requests whose GPU work one file has, from then until they have ended and can be written.
 * They are not spans of the agent's, so their losses are counted here and not in the ledger.
 */
final class RequestQueue {
  /** The application's clock agrees with ours within this, unless one of them has been set. */
  private static final long CLOCK_NOISE_NS = 20_000;

  private final RequestSpans spans;
  private final int limit;

  /** The latest spans that are seen to. One that comes back later is written again. */
  private final Set<Long> seen = new LinkedHashSet<>();

  /** Each with its first work. */
  private final Map<FollowedSpan, Parent> requests = new LinkedHashMap<>();

  private final Set<RequestRecord> innerSpans = new LinkedHashSet<>();
  private long lost;
  private boolean takesUnsampled;

  RequestQueue(RequestSpans spans, int limit) {
    this.spans = spans;
    this.limit = limit;
  }

  /** For a file that has all work, so that these are as typical as any other requests. */
  synchronized void takeUnsampled() {
    takesUnsampled = true;
  }

  /** Takes note of a span whose work the file has. Returns whether that leaves more to write. */
  synchronized boolean add(Parent work, long nowNs) {
    long trace = HexFormat.fromHexDigitsToLong(work.traceId(), 16, 32);
    if (!isNew(trace, work.id())) {
      return false;
    }
    FollowedSpan request = spans.requestOf(trace, work.id());
    if (request == null) {
      return spans.hasForgottenWithin(nowNs - work.startNs()) && lose();
    }
    if (request.id == 0 || (request.hasEnded && request.end == null && !takesUnsampled)) {
      return false;
    }
    request.hasWork = true;
    if (request.id != work.id()) {
      innerSpans.add(
          new RequestRecord.Inner(work.traceId(), work.id(), request.id, work.startNs()));
      trim(innerSpans);
    }
    if (request.id == work.id() || isNew(trace, request.id)) {
      requests.putIfAbsent(request, work);
      trim(requests.keySet());
    }
    return true;
  }

  private boolean isNew(long trace, long span) {
    boolean isNew = seen.add(RequestSpans.keyOf(trace, span));
    if (seen.size() > limit / 4) {
      seen.remove(seen.iterator().next());
    }
    return isNew;
  }

  private void trim(Set<?> waiting) {
    if (waiting.size() > limit) {
      waiting.remove(waiting.iterator().next());
      lose();
    }
  }

  private boolean lose() {
    lost++;
    Notices.once(
        "requests",
        "the file lacks some requests' names and durations: more than "
            + limit
            + " were waiting to end or to be written");
    return true;
  }

  synchronized boolean hasOpenRequest() {
    return requests.keySet().stream().anyMatch(request -> !request.hasEnded);
  }

  /** Counts a loss without using the heap. */
  synchronized void loseQuietly() {
    lost++;
  }

  /**
   * Moves what is ready to a list, until that has so many. A request that is still open has no end,
   * and so stays.
   */
  synchronized void moveTo(List<RequestRecord> records, int most, long nowNs) {
    if (lost > 0 && records.size() < most) {
      records.add(new RequestRecord.Lost(lost, nowNs));
      lost = 0;
    }
    for (var all = requests.entrySet().iterator(); all.hasNext() && records.size() < most; ) {
      Map.Entry<FollowedSpan, Parent> next = all.next();
      if (next.getKey().hasEnded) {
        addEnded(next.getKey(), next.getValue(), records);
        all.remove();
      }
    }
    for (var all = innerSpans.iterator(); all.hasNext() && records.size() < most; all.remove()) {
      records.add(all.next());
    }
  }

  private static FollowedSpan.@Nullable End onWallClock(
      FollowedSpan.@Nullable End seen, Parent work) {
    long offset = work.wallOffset();
    return seen == null
        ? null
        : new FollowedSpan.End(
            0, seen.name(), seen.kind(), seen.startNs() + offset, seen.endNs() + offset, null);
  }

  private void addEnded(FollowedSpan request, Parent work, List<RequestRecord> records) {
    FollowedSpan.End end =
        request.end == null && takesUnsampled ? onWallClock(request.seenEnd, work) : request.end;
    if (end != null) {
      long skewNs =
          request.clockOffset == FollowedSpan.UNKNOWN ? 0 : work.wallOffset() - request.clockOffset;
      records.add(
          new RequestRecord.Ended(
              work.traceId(),
              request.id,
              end.parent(),
              end.name(),
              end.kind(),
              end.startNs(),
              end.endNs(),
              end.failure(),
              Math.abs(skewNs) > CLOCK_NOISE_NS ? skewNs : 0,
              end.name().equals(request.profileName) ? null : request.profileName,
              false));
    }
  }
}
