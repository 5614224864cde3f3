package io.gpuspan.hooks.flight;

import io.gpuspan.model.Layer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A thread that is inside a call.
 *
 * @param calls the outermost first
 * @param blocked the call that it is waiting to return: its outermost native one, since a runtime's
 *     wait may be a loop of short ones; or else its innermost
 * @param since when it last came out of a call, as far as that one goes
 */
public record BusyThread(List<FlightEntry> calls, FlightEntry blocked, long since)
    implements Comparable<BusyThread> {

  static List<BusyThread> allIn(FlightFile file) {
    Map<Long, FlightEntry> inProgress = new HashMap<>();
    for (FlightEntry call : file.callsInProgress()) {
      inProgress.put(call.id(), call);
    }
    Set<Long> innermost = new HashSet<>(inProgress.keySet());
    for (FlightEntry call : inProgress.values()) {
      if (isInside(call, inProgress.get(call.parent()))) {
        innermost.remove(call.parent());
      }
    }
    Map<Long, Long> latestEnds = file.latestEndsInside(innermost);
    List<BusyThread> threads = new ArrayList<>();
    for (long id : innermost) {
      List<FlightEntry> calls = new ArrayList<>();
      FlightEntry blocked = Objects.requireNonNull(inProgress.remove(id));
      calls.add(blocked);
      while (isInside(calls.get(0), inProgress.get(calls.get(0).parent()))) {
        FlightEntry outer = Objects.requireNonNull(inProgress.remove(calls.get(0).parent()));
        calls.add(0, outer);
        blocked = outer.layer() == Layer.JAVA ? blocked : outer;
      }
      long latestEnd = blocked.layer() == Layer.JAVA ? latestEnds.getOrDefault(id, 0L) : 0;
      threads.add(new BusyThread(calls, blocked, Math.max(blocked.start(), latestEnd)));
    }
    threads.sort(null);
    return threads;
  }

  /** An adopted call's parent may be in progress on another thread. */
  private static boolean isInside(FlightEntry call, @Nullable FlightEntry parent) {
    return parent != null && parent.isAdopted() == call.isAdopted();
  }

  /** Puts the longer wait first. */
  @Override
  public int compareTo(BusyThread other) {
    return Long.compare(since, other.since);
  }
}
