package io.gpuspan.exporter.incident;

import io.gpuspan.hooks.flight.FlightFile;
import io.gpuspan.hooks.flight.FlightSpans;
import io.gpuspan.hooks.flight.Outstanding;
import io.gpuspan.hooks.record.RecordSource;
import io.gpuspan.hooks.record.TraceStates;
import io.gpuspan.model.Event;
import io.gpuspan.model.Layer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Looks at the flight recorder a few times a second. It needs a thread of its own: the drain thread
 * calls into the GPU runtimes, which may be what hangs.
 */
public final class IncidentWatch {
  private static final long LONGEST_REST_NS = 250_000_000;
  private static final long SHORTEST_REST_NS = 10_000_000;
  private static final long LEAK_INTERVAL_NS = 1_000_000_000;

  private final RecordSource source;
  private final FlightFile file;
  private final Set<Layer> layers;
  private final Consumer<List<Event>> export;
  private final StallWatch stalls;
  private final LeakWatch leaks;
  private final Set<String> untraced = new HashSet<>();
  private final long restNs;
  private long leaksLookedAt;
  private boolean isFinished;

  public IncidentWatch(
      RecordSource source, FlightFile file, Set<Layer> layers, Consumer<List<Event>> export) {
    this.source = source;
    this.file = file;
    this.layers = layers;
    this.export = export;
    stalls = new StallWatch(source, file);
    leaks = new LeakWatch(file);
    long wanted = file.stallNs() == 0 ? LONGEST_REST_NS : file.stallNs() / 4;
    restNs = Math.max(SHORTEST_REST_NS, Math.min(wanted, LONGEST_REST_NS));
  }

  /** Returns how long to rest before the next look. */
  public synchronized long look() {
    if (!isFinished) {
      source.tick();
      long now = file.seenAt();
      send(stalls.look(now));
      if (now - leaksLookedAt >= LEAK_INTERVAL_NS) {
        leaksLookedAt = now;
        send(leaks.look(now, false));
        sendUntraced();
      }
    }
    return restNs;
  }

  /** Reports what is unfinished or still growing at exit. */
  public synchronized void finish() {
    if (!isFinished) {
      isFinished = true;
      source.tick();
      long now = file.seenAt();
      FlightSpans spans = new FlightSpans(file, now, unused -> null);
      Outstanding.of(file, now).knownUnfinished().forEach(spans::addEnd);
      // No true span will follow, and a span of that work's layer would be counted as one.
      send(spans.spans().stream().filter(span -> span.layer() == Layer.BATCH).toList());
      send(leaks.look(now, true));
      sendUntraced();
    }
  }

  private void sendUntraced() {
    List<String> apis = file.untracedApis();
    if (apis.size() > untraced.size()) {
      FlightSpans spans = new FlightSpans(file, file.seenAt(), unused -> null);
      for (String api : apis) {
        if (untraced.add(api)) {
          spans.addUntraced(api);
        }
      }
      send(spans.spans());
    }
  }

  /** Takes them with parents first. The children of a hidden one hang from its parent. */
  private void send(List<Event> spans) {
    if (spans.isEmpty()) {
      return;
    }
    Map<Long, Long> parentsOfHidden = new HashMap<>();
    Map<Long, String> states = new HashMap<>();
    List<Event> shown = new ArrayList<>();
    for (Event span : spans) {
      String state = states.get(span.parent());
      if (state == null) {
        long traceLow = Long.parseUnsignedLong(span.traceId(), 16, 32, 16);
        state = TraceStates.RECENT.of(traceLow, span.parent());
      }
      states.put(span.id(), state);
      long parent = parentsOfHidden.getOrDefault(span.parent(), span.parent());
      if (layers.contains(span.layer())) {
        shown.add(span.withParent(parent).withTraceState(state));
      } else {
        parentsOfHidden.put(span.id(), parent);
      }
    }
    export.accept(shown);
  }
}
