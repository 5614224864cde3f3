package io.gpuspan.tools.report.requests;

import io.gpuspan.tools.read.run.ApplicationSpan.Source;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Takes the sorted facts of one trace, and credits each piece of work to the requests above it. */
final class OneTrace {
  private static final int MAX_OWN_SPANS = 50_000;
  private static final int MAX_LINKS = 400_000;

  /** Ends a walk that a damaged file has led in a circle. */
  private static final int MAX_DEPTH = 2_000;

  final long hash;
  private final Pauses pauses;
  private final ServiceNames services;
  private final Map<Long, TraceFact.Own> own = new LinkedHashMap<>();
  private final Map<Long, Long> parents = new HashMap<>();
  private final Map<Long, TimeSplit> requests = new LinkedHashMap<>();

  /** The trace's root, if that is its only request. All work is then its own, with no walk. */
  private @Nullable TimeSplit only;

  private boolean isTooLarge;
  private boolean hasLooseWork;

  OneTrace(long hash, Pauses pauses, ServiceNames services) {
    this.services = services;
    this.pauses = pauses;
    this.hash = hash;
  }

  void add(TraceFact fact) {
    if (fact instanceof TraceFact.Own span) {
      isTooLarge |= own.size() == MAX_OWN_SPANS;
      if (!isTooLarge) {
        own.merge(span.id(), span, this::preferred);
      }
    } else if (!own.isEmpty() && !isTooLarge) {
      findRequests();
      if (fact instanceof TraceFact.Work work) {
        credit(work);
      } else if (fact instanceof TraceFact.Link link && only == null) {
        parents.putIfAbsent(link.id(), link.parent());
        isTooLarge = parents.size() > MAX_LINKS;
      }
    }
  }

  /**
   * Where the agent and the application have both written a request, it is the application's. Only
   * the agent knows when it began on the clock of the GPU's spans.
   */
  private TraceFact.Own preferred(TraceFact.Own one, TraceFact.Own other) {
    if (one.source() == Source.APPLICATION && other.source() != Source.APPLICATION) {
      services.areOne(other.kind().service(), one.kind().service());
      return new TraceFact.Own(
          one.trace(),
          one.id(),
          one.parent(),
          one.isEntry(),
          other.startNs(),
          other.startNs() + (one.endNs() - one.startNs()),
          one.kind(),
          one.traceId(),
          one.source());
    }
    return one.source() != Source.APPLICATION && other.source() == Source.APPLICATION
        ? preferred(other, one)
        : other;
  }

  private void findRequests() {
    if (!requests.isEmpty() || !parents.isEmpty()) {
      return;
    }
    for (TraceFact.Own span : own.values()) {
      parents.put(span.id(), span.parent());
      if (span.isEntry() || !own.containsKey(span.parent())) {
        TimeSplit request = new TimeSplit(span, pauses);
        only = requests.isEmpty() && span.parent() == 0 ? request : null;
        requests.put(span.id(), request);
      }
    }
  }

  private void credit(TraceFact.Work work) {
    if (only != null) {
      only.add(work, only.span);
      return;
    }
    List<TimeSplit> above = new ArrayList<>(2);
    Long id = work.parent();
    for (int depth = 0; id != null && depth < MAX_DEPTH; depth++, id = parents.get(id)) {
      TimeSplit request = requests.get(id);
      if (request != null && !above.contains(request)) {
        above.add(request);
        request.add(work, above.get(0).span);
      }
    }
    hasLooseWork |= above.isEmpty() && work.part() != Part.REST;
  }

  /** Whether it was too large, or some of its work has no path to any of its requests. */
  boolean isIncomplete() {
    return isTooLarge || hasLooseWork;
  }

  /** {@code isCovered} says of a request that any GPU work of it would be in the input. */
  List<Request> requests(Predicate<TraceFact.Own> isCovered) {
    findRequests();
    return isTooLarge
        ? List.of()
        : requests.values().stream()
            .map(split -> split.request(isCovered.test(split.span) && !hasLooseWork))
            .toList();
  }
}
