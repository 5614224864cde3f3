package io.gpuspan.exporter.incident;

import io.gpuspan.hooks.flight.FlightFile;
import io.gpuspan.hooks.flight.FlightSpans;
import io.gpuspan.hooks.flight.Owner;
import io.gpuspan.model.Event;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Reports a line that holds ever more: when that has lasted, whenever it has doubled, and at exit.
 * If it stops, as a cache does, one more span says so, and the report goes by the last.
 */
final class LeakWatch {
  private static final long LASTING_NS = 3_000_000_000L;

  private final FlightFile file;

  /** By their indices. */
  private final Map<Integer, Owner> reported = new HashMap<>();

  LeakWatch(FlightFile file) {
    this.file = file;
  }

  List<Event> look(long now, boolean atExit) {
    FlightSpans spans = new FlightSpans(file, now, unused -> null);
    for (Owner owner : file.owners(reported::containsKey)) {
      Owner before = reported.get(owner.index());
      if (before != null && (before.firstAt() != owner.firstAt() || !owner.isGrowing())) {
        reported.remove(owner.index());
        boolean isSame = before.firstAt() == owner.firstAt(); // or its index has been reused
        spans.addOwner(isSame ? owner : before, isSame);
        before = null;
      }
      boolean isNews =
          now - owner.growingSince() >= LASTING_NS
              && (before == null || owner.amount() >= 2 * before.amount());
      if (owner.isGrowing() && (atExit || isNews)) {
        reported.put(owner.index(), owner);
        spans.addOwner(owner);
      }
    }
    return spans.spans();
  }
}
