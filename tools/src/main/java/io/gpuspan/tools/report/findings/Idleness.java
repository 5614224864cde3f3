package io.gpuspan.tools.report.findings;

import io.gpuspan.model.CallSite;
import io.gpuspan.model.Operation;
import io.gpuspan.model.Units;
import io.gpuspan.model.profile.Interval;
import io.gpuspan.model.profile.Work;
import io.gpuspan.tools.report.figures.Figures;
import io.gpuspan.tools.report.figures.SourceLine;
import io.gpuspan.tools.report.figures.Sums;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The gaps in one process's GPU work, by what lay on either side of them. */
final class Idleness {
  private static final int MAX_KINDS = 2_000;
  private static final int MAX_SIGHTINGS = 100;
  private static final int MAX_ORIGINS = 10_000;

  // One long pause, or a warm-up that has many different ones, is no reason to change a program.
  private static final double MIN_IDLE_SHARE = 0.5;
  private static final int MIN_REPEATS = 5;
  private static final double MIN_REPEATED_SHARE = 0.25;

  /** Each side is a line, or else the name of a range or of device work. */
  record Sides(String before, String after) {}

  static final class Gaps {
    final Sides sides;
    long count;
    long ns;
    long maxNs;

    /** The part in which the device is known to have had nothing to do. */
    long idleNs;

    @Nullable SourceLine site;
    long spanId;
    private final Map<Interval.Sighting, Long> sightings = new LinkedHashMap<>();

    private Gaps(Sides sides) {
      this.sides = sides;
    }

    void add(long more, long theirNs, long theirIdleNs, long theirMaxNs) {
      count = Sums.plus(count, more);
      ns = Sums.plus(ns, theirNs);
      idleNs = Sums.plus(idleNs, Math.min(theirIdleNs, theirNs));
      maxNs = Math.max(maxNs, theirMaxNs);
    }

    void add(Interval.Sighting seen) {
      Interval.Sighting place = new Interval.Sighting(seen.line(), seen.wasBlocked(), 0);
      if (sightings.size() < MAX_SIGHTINGS || sightings.containsKey(place)) {
        sightings.merge(place, seen.count(), Sums::plus);
      }
    }

    /** Returns the commonest line of the method and state that the thread was most often in. */
    Interval.@Nullable Sighting sighting() {
      return sightings.keySet().stream()
          .max(Comparator.comparingLong(this::looksLike).thenComparing(sightings::get))
          .orElse(null);
    }

    private long looksLike(Interval.Sighting one) {
      return sightings.entrySet().stream()
          .filter(other -> other.getKey().wasBlocked() == one.wasBlocked())
          .filter(other -> other.getKey().line().function().equals(one.line().function()))
          .map(Map.Entry::getValue)
          .reduce(0L, Sums::plus);
    }

    private String describe() {
      Interval.Sighting seen = sighting();
      return "%s between %s and %s, for %s in all and %s at most.%s"
          .formatted(
              Units.count(count, "gap", "gaps"),
              sides.before,
              sides.after,
              Units.time(ns),
              Units.time(maxNs),
              seen == null
                  ? ""
                  : " In %s of %s, the thread was %s in %s."
                      .formatted(
                          Units.count(looksLike(seen)),
                          Units.count(
                              sightings.values().stream().reduce(0L, Sums::plus), "look", "looks"),
                          seen.wasBlocked() ? "blocked" : "running",
                          SourceLine.at(seen.line()).frame()));
    }
  }

  private final Map<Sides, Gaps> kinds = new LinkedHashMap<>();
  private long firstNs = Long.MAX_VALUE;
  private long lastNs = Long.MIN_VALUE;
  private long deviceNs;
  private final Set<String> enqueuingMethods = new HashSet<>();
  private final Set<String> copyingLines = new HashSet<>();

  Gaps between(Sides sides) {
    boolean hasRoom = kinds.size() < MAX_KINDS || kinds.containsKey(sides);
    return kinds.computeIfAbsent(
        hasRoom ? sides : new Sides("other work", "other work"), Gaps::new);
  }

  /** Notes a time in which the device was in use, and for how long it ran in that. */
  void addWork(long startNs, long endNs, long ns) {
    firstNs = Math.min(firstNs, startNs);
    lastNs = Math.max(lastNs, endNs);
    deviceNs = Sums.plus(deviceNs, ns);
  }

  void addOrigins(Work work) {
    CallSite site = work.site();
    if (site != null && enqueuingMethods.size() + copyingLines.size() < MAX_ORIGINS) {
      enqueuingMethods.add(site.function());
      work.stacks()
          .forEach(
              stack -> stack.frames().forEach(frame -> enqueuingMethods.add(frame.function())));
      if (work.operation() == Operation.COPY) {
        copyingLines.add(site.location());
      }
    }
  }

  /**
   * A loop that itself waits between its launches, and then has no input to copy, is not starved.
   * Nor is a service that waits for its next task.
   */
  void forgetPacing() {
    kinds
        .values()
        .removeIf(
            gaps -> {
              Interval.Sighting seen = gaps.sighting();
              return seen != null
                  && seen.wasBlocked()
                  && (seen.line().equals(Interval.Sighting.BETWEEN_TASKS)
                      || (enqueuingMethods.contains(seen.line().function())
                          && !copyingLines.contains(gaps.sides.after)));
            });
  }

  /** Where commands were outstanding, all the device's time may have fallen into the gaps. */
  long idleNs() {
    long known = sum(gaps -> gaps.idleNs);
    return Math.min(lastNs - firstNs, known + Math.max(0, sum(gaps -> gaps.ns) - known - deviceNs));
  }

  boolean matters(long leastNs) {
    double window = (double) (lastNs - firstNs);
    long repeatedNs = sum(gaps -> gaps.count >= MIN_REPEATS ? gaps.ns - gaps.maxNs : 0);
    return deviceNs > 0
        && idleNs() >= Math.max((double) leastNs, MIN_IDLE_SHARE * window)
        && repeatedNs >= MIN_REPEATED_SHARE * window;
  }

  Gaps costliest() {
    return most(gaps -> gaps.ns);
  }

  String describe() {
    List<Gaps> named = List.of(costliest(), most(gaps -> gaps.maxNs), most(gaps -> gaps.count));
    List<String> labels = List.of("costliest", "longest", "most frequent");
    StringBuilder text =
        new StringBuilder(
            "The device had nothing to do for %s, which is %s of the time from its first work to its last."
                .formatted(
                    Units.time(idleNs()),
                    Figures.share((double) idleNs() / (double) (lastNs - firstNs))));
    for (Gaps gaps : named.stream().distinct().toList()) {
      List<String> own =
          Stream.of(0, 1, 2).filter(i -> named.get(i).equals(gaps)).map(labels::get).toList();
      text.append(
          " The %s: %s"
              .formatted(
                  String.join(" and ", own).replaceFirst(" and (?=.* and )", ", "),
                  gaps.describe()));
    }
    return text.toString();
  }

  private long sum(ToLongFunction<Gaps> figure) {
    return kinds.values().stream().mapToLong(figure).reduce(0, Sums::plus);
  }

  private Gaps most(ToLongFunction<Gaps> figure) {
    return Collections.max(
        kinds.values(), Comparator.comparingLong(figure).thenComparingLong(gaps -> gaps.ns));
  }
}
