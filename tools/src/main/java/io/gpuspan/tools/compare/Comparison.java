package io.gpuspan.tools.compare;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.gpuspan.model.Units;
import io.gpuspan.tools.report.figures.BoundedGroups;
import io.gpuspan.tools.report.figures.Column;
import io.gpuspan.tools.report.figures.KernelNames;
import io.gpuspan.tools.report.requests.Part;
import io.gpuspan.tools.report.requests.Request;
import io.gpuspan.tools.report.tables.Table.Row;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The changes from one run to another. */
public final class Comparison {
  private static final double LEAST_SHARE = 0.05;
  private static final long LEAST_DEVICE_NS = 1_000;

  // The host's times depend on the JIT compiler and on where threads happen to run.
  private static final double LEAST_SHARE_OF_A_CALL = 0.25;
  private static final long LEAST_HOST_NS = 50_000;

  /** Start-up's calls load libraries and read files, which takes another time in each run. */
  private static final Difference.Floor OF_A_RARE_CALL = new Difference.Floor(1, 100_000_000);

  private static final double COUNT_TOLERANCE = 0.1;
  private static final int MAX_FAILURES = 5;

  /** One table of changes, the largest first. */
  record Section(
      String key, String title, String one, String many, List<Column> names, List<Change> changes) {
    Section {
      changes = changes.stream().sorted(Change.LARGEST_FIRST).toList();
    }
  }

  final Run before;
  final Run after;
  final Source olds;
  final Source news;
  final List<Failures.Failure> newFailures;
  final List<String> notes = new ArrayList<>();
  final Section requests;
  final Section lines;
  final List<Section> sections;

  /** The rows of kernels and copies. */
  final List<Change> onDevice;

  /** How much more work the later run was given, or NaN if it was given other work. */
  final double scale;

  /** Without evidence, the runs are taken to be of the same length. */
  final boolean isLengthKnown;

  /** The share by which the real changes made the time on the device grow, if both runs tell. */
  final @Nullable Double deviceChange;

  private final double leastShare;
  private final Change.Counts counts;

  /**
   * Compares two finished runs.
   *
   * @param threshold if it is below the least change that counts by default, it lowers that
   * @param lengthRatio how much more work the later run was given, if the user has said so
   */
  public Comparison(
      Run before, Run after, @Nullable Double threshold, @Nullable Double lengthRatio) {
    this.before = before;
    this.after = after;
    olds = before.sourceAgainst(after);
    news = after.sourceAgainst(before);
    leastShare = Math.min(LEAST_SHARE, requireNonNullElse(threshold, LEAST_SHARE));
    addNotes(before, olds);
    addNotes(after, news);
    Double ratio = lengthRatio != null ? lengthRatio : RunLength.byRequests(before, after, notes);
    isLengthKnown = ratio != null;
    scale = requireNonNullElse(ratio, 1.0);
    counts =
        new Change.Counts(
            scale, Math.min(COUNT_TOLERANCE, requireNonNullElse(threshold, COUNT_TOLERANCE)));
    Section kernels =
        new Section(
            "kernels",
            "Kernels",
            "kernel",
            "kernels",
            List.of(Column.KERNEL),
            onDevice(Column.KERNEL, olds.kernels, news.kernels));
    Section copies =
        new Section(
            "copies",
            "Copies",
            "direction of copy",
            "directions of copy",
            List.of(Column.DIRECTION),
            onDevice(Column.DIRECTION, olds.copies, news.copies));
    requests =
        new Section(
            "requests",
            "Requests",
            "kind of request",
            "kinds of request",
            List.of(Column.REQUEST, Column.SERVICE),
            requests());
    lines =
        new Section(
            "call_sites",
            "Java lines",
            "Java line",
            "Java lines",
            List.of(
                Column.SITE, Column.SITE_BEFORE, Column.CALL, Column.OF_KERNEL, Column.TIMED_ON),
            lines());
    sections = List.of(requests, kernels, copies, lines);
    newFailures = after.failures.newSince(before.failures);
    newFailures.stream()
        .limit(MAX_FAILURES)
        .forEach(failure -> notes.add("Only in the later run: " + failure + "."));
    onDevice = Stream.concat(kernels.changes().stream(), copies.changes().stream()).toList();
    deviceChange = deviceChange(Verdict::isChange);
    if (threshold != null && deviceChange == null && olds.kind != Source.Kind.NONE) {
      notes.add(
          "The total time on the device could not be compared, so added work would go unnoticed.");
    }
    if (!isLengthKnown && countsDiffer()) {
      notes.add(
          "The runs are taken to have been given the same amount of work. If the later was given"
              + " twice as much, say so with "
              + RunLength.OPTION
              + " 2.");
    }
  }

  private void addNotes(Run run, Source source) {
    notes.addAll(run.notes);
    if (!run.isComplete()) {
      notes.add(
          run.name
              + " was sampled and has no profile or metrics, so kernels, copies and lines are not"
              + " compared.");
    }
    if (source.isFull) {
      notes.add(
          "Only the first %s rows of each table of %s are compared."
              .formatted(Units.count(BoundedGroups.LIMIT), run.name));
    }
  }

  private boolean countsDiffer() {
    return Stream.concat(onDevice.stream(), lines.changes().stream())
        .filter(change -> change.difference() != null)
        .anyMatch(
            change -> {
              double count = (double) requireNonNull(change.after()).count();
              return counts.expected((double) requireNonNull(change.before()).count(), count)
                  != count;
            });
  }

  private static <K> Set<K> union(Map<K, ?> olds, Map<K, ?> news) {
    Set<K> keys = new LinkedHashSet<>(news.keySet());
    keys.addAll(olds.keySet());
    return keys;
  }

  /** Returns how much more work the later run was given, or NaN if that is not known. */
  public double scale() {
    return isLengthKnown ? scale : Double.NaN;
  }

  private List<Change> onDevice(
      Column column, Map<String, Measure> olds, Map<String, Measure> news) {
    Difference.Floor floor = new Difference.Floor(leastShare, LEAST_DEVICE_NS);
    return union(olds, news).stream()
        .map(
            name ->
                Change.of(
                    KernelNames.shorten(name),
                    new Row().with(column, name),
                    olds.get(name),
                    news.get(name),
                    floor,
                    counts))
        .toList();
  }

  private List<Change> requests() {
    if (before.requests.isEmpty() != after.requests.isEmpty()) {
      notes.add("Requests are not compared, because only one side has the application's spans.");
      return List.of();
    }
    // A service is often renamed with its release.
    boolean isOneService =
        Stream.of(before, after)
            .allMatch(
                run ->
                    run.requests.keySet().stream().map(Request.Kind::service).distinct().count()
                        == 1);
    Map<Request.Kind, RequestTimes> olds = new LinkedHashMap<>();
    before.requests.forEach(
        (kind, times) ->
            olds.put(
                isOneService
                    ? new Request.Kind(
                        after.requests.keySet().iterator().next().service(), kind.name())
                    : kind,
                times));
    return union(olds, after.requests).stream()
        .map(kind -> request(kind, olds.get(kind), after.requests.get(kind)))
        .toList();
  }

  /** How many requests came is the load's doing, not the release's, so counts are not judged. */
  private Change request(
      Request.Kind kind, @Nullable RequestTimes old, @Nullable RequestTimes now) {
    Row row =
        new Row()
            .with(Column.REQUEST, kind.name())
            .with(Column.SERVICE, kind.service())
            .with(Column.P99_BEFORE, old == null ? null : old.durations.percentile(99))
            .with(Column.P99_AFTER, now == null ? null : now.durations.percentile(99));
    Change change =
        Change.of(
            kind.name(),
            row,
            old == null ? null : old.measure,
            now == null ? null : now.measure,
            new Difference.Floor(leastShare, LEAST_HOST_NS),
            Change.Counts.NOT_JUDGED);
    if (old != null && now != null && change.verdict().isChange()) {
      Part part = now.mostChangedSince(old, Long.signum(change.effectNs()));
      row.with(Column.MOSTLY_IN, part == null ? null : part.column.heading);
    }
    return change;
  }

  private List<Change> lines() {
    if (olds.lines.isEmpty() != news.lines.isEmpty()) {
      notes.add("Java lines are not compared, because only one side has them.");
      return List.of();
    }
    if (olds.kind != news.kind && !olds.lines.isEmpty()) {
      notes.add("Java lines are not compared, because only one side has a profile.");
      return List.of();
    }
    if (Stream.concat(olds.lines.values().stream(), news.lines.values().stream())
        .anyMatch(line -> line.onDevice.isByStacks)) {
      notes.add(
          "A line without a count has its time from a sample of stacks, so no change in it can be proven.");
    }
    Map<Line, Line> formerLines = LineMatcher.match(olds.lines, news.lines);
    List<Change> changes = new ArrayList<>();
    news.lines.keySet().forEach(line -> changes.add(line(formerLines.get(line), line)));
    Set<Line> stayed = Set.copyOf(formerLines.values());
    olds.lines.keySet().stream()
        .filter(line -> !stayed.contains(line))
        .forEach(line -> changes.add(line(line, null)));
    return changes;
  }

  /** A line is timed on the device if its work there outlasts its own calls. */
  private Change line(@Nullable Line old, @Nullable Line now) {
    Line.Times was = old == null ? null : olds.lines.get(old);
    Line.Times is = now == null ? null : news.lines.get(now);
    List<Line.Times> sides = Stream.of(was, is).filter(Objects::nonNull).toList();
    boolean isOnDevice =
        sides.stream().allMatch(side -> side.onDevice.totalNs() > 0)
            && sides.stream().anyMatch(side -> side.main() == side.onDevice);
    Function<Line.Times, Measure> measure =
        side -> isOnDevice || side.calls.count() == 0 ? side.onDevice : side.calls;
    boolean isRare = sides.stream().allMatch(side -> side.calls.count() < Stretches.ENOUGH);
    Line line = requireNonNull(now != null ? now : old);
    Row row =
        new Row()
            .with(Column.SITE, line.site())
            .with(
                Column.SITE_BEFORE,
                old == null || old.site().location().equals(line.site().location())
                    ? null
                    : old.site())
            .with(Column.CALL, line.call())
            .with(Column.OF_KERNEL, line.kernel())
            .with(Column.TIMED_ON, isOnDevice ? "device" : "call");
    return Change.of(
        line.call() + " at " + line.site().location(),
        row,
        was == null ? null : measure.apply(was),
        is == null ? null : measure.apply(is),
        isOnDevice
            ? new Difference.Floor(leastShare, LEAST_DEVICE_NS)
            : isRare ? OF_A_RARE_CALL : new Difference.Floor(LEAST_SHARE_OF_A_CALL, LEAST_HOST_NS),
        counts);
  }

  /** Returns the share by which the rows with some verdicts made the device's time grow. */
  @Nullable Double deviceChange(Predicate<Verdict> isCounted) {
    double was = scale * totalNs(onDevice, Change::before);
    if (Double.isNaN(was) || was == 0 || totalNs(onDevice, Change::after) == 0) {
      return null;
    }
    return onDevice.stream()
            .filter(c -> isCounted.test(c.verdict()))
            .mapToDouble(c -> (double) c.effectNs())
            .sum()
        / was;
  }

  static double totalNs(List<Change> changes, Function<Change, @Nullable Measure> side) {
    return changes.stream()
        .map(side)
        .filter(Objects::nonNull)
        .mapToDouble(m -> (double) m.totalNs())
        .sum();
  }
}
