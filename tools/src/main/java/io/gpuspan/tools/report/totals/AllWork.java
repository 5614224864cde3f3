package io.gpuspan.tools.report.totals;

import io.gpuspan.model.Keys;
import io.gpuspan.model.profile.Interval;
import io.gpuspan.tools.report.figures.Sums;
import io.gpuspan.tools.report.spans.ProcessKey;
import io.gpuspan.tools.report.spans.TracedProcess;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides what the totals of an input rest on. That is its spans if they are all there. Otherwise
 * it is its profile, or else its metrics, and without either there are no totals.
 */
public final class AllWork {
  /** Within a tenth of its profile, the spans of a capture that lost none count as all. */
  private static final int EDGE_FRACTION = 10;

  public final RunMetrics metrics = new RunMetrics();
  public final Totals profile;

  /** Each process's count goes on from its start, so only its greatest matters. */
  private final Map<ProcessKey, Map<String, Long>> dropped = new HashMap<>();

  private final List<Totals> covering = new ArrayList<>();

  /** The count of launches and copies that a source must beat. */
  private long most;

  private @Nullable Totals chosen;
  private @Nullable TracedProcess uncovered;
  private boolean spansAreAll = true;

  /** {@code isHelper} says of a method that its work counts under the line that calls it. */
  public AllWork(Predicate<String> isHelper) {
    profile = new Totals("profile", isHelper);
  }

  public void add(ProcessKey process, Interval interval) throws IOException {
    profile.add(process, interval);
    interval.dropped().forEach((reason, spans) -> noteDropped(process, reason, spans));
  }

  private void noteDropped(ProcessKey process, String reason, long spans) {
    dropped.computeIfAbsent(process, unseen -> new HashMap<>()).merge(reason, spans, Math::max);
  }

  /**
   * Makes the choice, once all is read. Tables add up all processes, so a source must cover each.
   *
   * @param isWindow an interval and the spans beside it then reach unequally far
   */
  public void choose(List<TracedProcess> all, boolean isWindow) {
    metrics
        .by(RunMetrics.DROPPED, (process, labels) -> Map.entry(process, labels))
        .forEach(
            (series, total) ->
                noteDropped(
                    series.getKey(),
                    WorkKey.subject(series.getValue().get(Keys.DROP_REASON)),
                    total.sum()));
    List<TracedProcess> runs = all.stream().filter(run -> !run.isFromRecorder).toList();
    // The last words of a process that was killed may be behind its spans.
    most = isWindow ? -1 : runs.stream().mapToLong(run -> run.launchesAndCopies).sum() - 1;
    for (Totals source : List.of(profile, metrics.totals())) {
      TracedProcess without =
          runs.stream()
              .filter(run -> run.deviceSpans > 0 && !source.processes.contains(run.key))
              .findFirst()
              .orElse(null);
      if (without != null && !source.processes.isEmpty()) {
        uncovered = without;
      } else if (!source.processes.isEmpty()) {
        covering.add(source);
        long count = count(source);
        chosen = count > most ? source : chosen;
        most = Math.max(most, count);
      }
    }
    boolean hasMore = chosen != null && compare(chosen, runs, isWindow);
    spansAreAll = !hasMore && !all.isEmpty() && runs.stream().noneMatch(TracedProcess::sampled);
  }

  private static long count(Totals source) {
    return source.all(WorkKey::isLaunchOrCopy).count();
  }

  /** Returns whether the source has work that has no span, and marks what was sampled. */
  private boolean compare(Totals source, List<TracedProcess> runs, boolean isWindow) {
    boolean hasMore = false;
    for (Map.Entry<ProcessKey, Total> work :
        source.work(key -> key.isLaunchOrCopy() ? key.process() : null).entrySet()) {
      List<TracedProcess> own = runs.stream().filter(run -> run.key.equals(work.getKey())).toList();
      long missing =
          work.getValue().count() - own.stream().mapToLong(run -> run.launchesAndCopies).sum();
      long lost =
          dropped.getOrDefault(work.getKey(), Map.of()).values().stream().reduce(0L, Sums::plus);
      // A capture's spans are of the calls that began in its window, and its profile is of what was
      // enqueued in it. So they differ by the calls that were under way at its ends.
      boolean isCapture = !own.isEmpty() && own.stream().allMatch(run -> run.isCapture);
      long edges = isCapture && lost == 0 ? work.getValue().count() / EDGE_FRACTION : 0;
      if (missing > edges && work.getValue().hasTime()) {
        hasMore = true;
        own.forEach(run -> run.leftWorkOut |= missing > lost && !isWindow && !isCapture);
      }
    }
    return hasMore;
  }

  /** Whether the spans are all of the work, or those of flight recorders, which claim no more. */
  public boolean spansAreAll() {
    return spansAreAll;
  }

  /** Returns what stands in for the spans: null if they are all, or if nothing can. */
  public @Nullable Totals totals() {
    return spansAreAll ? null : chosen;
  }

  /**
   * Returns the profile and the metrics, if they cover all work, whatever the spans do. One that
   * has clearly less than another has lost a file.
   */
  public List<Totals> complete() {
    return covering.stream().filter(source -> count(source) >= most - most / 100).toList();
  }

  /** Returns a process that lacks the profile or metrics which others have, if that matters. */
  public @Nullable TracedProcess uncovered() {
    return spansAreAll || chosen != null ? null : uncovered;
  }

  /** Returns the processes that have a profile or metrics. */
  public List<ProcessKey> processes() {
    return Stream.concat(profile.processes.stream(), metrics.processes().stream())
        .distinct()
        .toList();
  }

  /** Returns the spans that the agent lost, by reason. */
  public Map<String, Long> dropped() {
    Map<String, Long> all = new TreeMap<>();
    dropped.values().forEach(own -> own.forEach((why, spans) -> all.merge(why, spans, Sums::plus)));
    all.values().removeIf(spans -> spans == 0);
    return all;
  }
}
