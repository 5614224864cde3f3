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

/**
 * Reports a line's leak, or its reliance on the collector: when there is evidence, whenever its
 * peak has doubled, and at exit. No later span takes one back.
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
    Handles.sweep(atExit);
    if (atExit) {
      traceSuspects();
    }
    FlightSpans spans = new FlightSpans(file, now, unused -> null);
    for (Owner owner : file.remarkableOwners(atExit)) {
      if (owner.finding() != null && (atExit || isNews(owner, now))) {
        reported.put(owner.index(), owner);
        spans.addOwner(owner);
      }
    }
    return spans.spans();
  }

  private boolean isNews(Owner owner, long now) {
    Owner before = reported.get(owner.index());
    if (before == null || before.firstAt() != owner.firstAt()) { // or its index has been reused
      return now - owner.firstAt() >= LASTING_NS;
    }
    return owner.peakObjects() >= 2 * before.peakObjects();
  }

  private void traceSuspects() {
    BitSet suspects = new BitSet();
    for (Owner owner : file.remarkableOwners(false)) {
      suspects.set(owner.index(), owner.isSuspect() && owner.finding() == null);
    }
    Handles.trace(suspects);
  }
}
