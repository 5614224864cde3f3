package io.gpuspan.exporter.incident;

import io.gpuspan.hooks.Handles;
import io.gpuspan.hooks.flight.FlightFile;
import io.gpuspan.hooks.flight.FlightSpans;
import io.gpuspan.hooks.flight.Owner;
import io.gpuspan.model.Event;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reports a line's leak, or its reliance on the collector: when there is evidence, whenever its
 * peak has doubled, and at exit. A span without a finding takes back a leak that proved to be a
 * cache.
 */
final class LeakWatch {
  /** A short job may yet release what it has kept. */
  private static final long LASTING_NS = 3_000_000_000L;

  private final FlightFile file;

  /** By their indices. */
  private final Map<Integer, Owner> reported = new HashMap<>();

  LeakWatch(FlightFile file) {
    this.file = file;
  }

  List<Event> look(long now, boolean atExit) {
    Handles.sweep();
    if (atExit) {
      traceSuspects();
    }
    FlightSpans spans = new FlightSpans(file, now, unused -> null);
    for (Owner owner : file.remarkableOwners(atExit)) {
      if (owner.finding() != null && (atExit || isNews(owner, now))) {
        reported.put(owner.index(), owner);
        spans.addOwner(owner);
      } else if (owner.finding() == null && earlierReport(owner) != null) {
        reported.remove(owner.index());
        spans.addOwner(owner);
      }
    }
    return spans.spans();
  }

  /** The index may have gone to another line since. */
  private @Nullable Owner earlierReport(Owner owner) {
    Owner before = reported.get(owner.index());
    return before != null && before.firstAt() == owner.firstAt() ? before : null;
  }

  private boolean isNews(Owner owner, long now) {
    Owner before = earlierReport(owner);
    if (before == null) {
      return now - owner.firstAt() >= LASTING_NS;
    }
    return owner.peakObjects() >= 2 * before.peakObjects();
  }

  private void traceSuspects() {
    BitSet suspects = new BitSet();
    for (Owner owner : file.remarkableOwners(false)) {
      suspects.set(owner.index(), owner.isSuspect());
    }
    Handles.trace(suspects);
  }
}
