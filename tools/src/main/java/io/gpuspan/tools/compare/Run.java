package io.gpuspan.tools.compare;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import io.gpuspan.model.Units;
import io.gpuspan.tools.read.run.RunSink;
import io.gpuspan.tools.report.Report;
import io.gpuspan.tools.report.Reporter;
import io.gpuspan.tools.report.figures.BoundedGroups;
import io.gpuspan.tools.report.figures.SourceLine;
import io.gpuspan.tools.report.figures.Sums;
import io.gpuspan.tools.report.requests.Request;
import io.gpuspan.tools.report.spans.Analysis;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.spans.Sees;
import io.gpuspan.tools.report.totals.MetricTotal;
import io.gpuspan.tools.report.totals.RunMetrics;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** One side of a comparison. Its files are read into {@link #sink}, and then it is finished. */
@Sees({Layer.BATCH, Layer.JAVA, Layer.API, Layer.DEVICE})
public final class Run implements Analysis {
  final Map<String, Measure> kernels = new LinkedHashMap<>();
  final Map<String, Measure> copies = new LinkedHashMap<>();
  final Map<Line, Line.Times> lines = new LinkedHashMap<>();
  final Map<Request.Kind, RequestTimes> requests = new LinkedHashMap<>();
  final List<String> notes = new ArrayList<>();
  final Set<Failure> failures = new LinkedHashSet<>();
  final String name;

  /**
   * {@code isOfWork} tells a launch, copy, allocation or build from a query that may fail by
   * design.
   */
  record Failure(String call, String error, boolean isOfWork) {
    @Override
    public String toString() {
      return call + " with " + error;
    }
  }

  boolean isReadInPart;
  private long summarisedLaunches;

  /** Whether some work has no spans, and whether the metrics make up for that. */
  boolean isSampled;

  boolean hasMetrics;

  /** Slow work was picked out, so its spans' times are not the run's. */
  boolean isBiased;

  private final Reporter reporter;
  private boolean isFull;

  /** {@code libraries} are as for a {@link Reporter}. */
  public Run(String name, List<String> libraries) {
    this.name = name;
    reporter = new Reporter(libraries, List.of(this));
  }

  public RunSink sink() {
    return reporter;
  }

  @Override
  public void accept(ReportSpan span) {
    isBiased |= span.run.biased();
    if (span.summary != null) {
      summarisedLaunches = Sums.plus(summarisedLaunches, span.summary.launches());
    }
    if (span.error != null && span.layer != Layer.BATCH && failures.size() < BoundedGroups.LIMIT) {
      failures.add(new Failure(span.name, span.error, span.operation != Operation.OTHER));
    }
    if (!span.hasDuration() || span.error != null) {
      return;
    }
    boolean isOnDevice = span.layer == Layer.DEVICE;
    if (isOnDevice && span.operation == Operation.LAUNCH) {
      row(kernels, requireNonNull(span.kernel), Measure::new).times.add(span.durationNs());
    } else if (isOnDevice && span.operation == Operation.COPY) {
      row(copies, requireNonNullElse(span.direction, "unknown"), Measure::new)
          .times
          .add(span.durationNs());
    }
    SourceLine site = span.origin.site();
    String call = span.origin.javaCall();
    if (site != null && call != null && (isOnDevice || span.isCalledFromJava())) {
      Line.Times line = row(lines, new Line(site, call, span.origin.kernel()), Line.Times::new);
      (isOnDevice ? line.onDevice : line.calls).times.add(span.durationNs());
      line.calls.mayBeWaiting |=
          !isOnDevice && (span.operation == Operation.SYNC || span.operation == Operation.COPY);
    }
  }

  /** Past the limit it returns a row that nobody reads. */
  private <K, V> V row(Map<K, V> rows, K key, Supplier<V> maker) {
    if (rows.size() >= BoundedGroups.LIMIT && !rows.containsKey(key)) {
      isFull = true;
      return maker.get();
    }
    return rows.computeIfAbsent(key, unseen -> maker.get());
  }

  public Run finish() {
    Report report =
        reporter.report(request -> row(requests, request.kind(), RequestTimes::new).add(request));
    isSampled = report.sampled() || report.spans().isEmpty();
    isReadInPart = !reporter.notesOfDamage().isEmpty();
    notes.addAll(reporter.notesOfDamage());
    RunMetrics metrics = reporter.allWork().metrics;
    hasMetrics = metrics.hasTotals();
    addMetrics(kernels, metrics.by(RunMetrics.KERNELS, Keys.KERNEL_NAME));
    addMetrics(copies, metrics.by(RunMetrics.COPIES, Keys.COPY_DIRECTION));
    if (isFull) {
      notes.add(
          "Only the first %s rows of each table of %s are compared."
              .formatted(Units.count(BoundedGroups.LIMIT), name));
    }
    if (isSampled && !hasMetrics) {
      notes.add(
          name
              + " was sampled and has no metrics, so counts are not compared, and a rare kernel or"
              + " line may seem new or gone.");
    }
    if (isBiased) {
      notes.add(
          "In "
              + name
              + ", slow work was kept on purpose, so the times of its spans are not typical.");
    }
    return this;
  }

  private void addMetrics(Map<String, Measure> rows, Map<String, MetricTotal> totals) {
    totals.forEach(
        (label, all) -> {
          if (all.count() > 0) {
            String key = ReportSpan.clip(label);
            if (isBiased) {
              rows.remove(key);
            }
            row(rows, key, Measure::new).all = all;
          }
        });
  }

  /** Whether the counts of kernels and copies are those of the whole run. */
  boolean countsAllWork() {
    return !isSampled || hasMetrics;
  }

  String describe() {
    long launches = kernels.values().stream().mapToLong(Measure::count).reduce(0, Sums::plus);
    long ns = kernels.values().stream().mapToLong(Measure::totalNs).reduce(0, Sums::plus);
    return launches == 0
        ? name
        : "%s (%s%s in %s%s)"
            .formatted(
                name,
                countsAllWork() ? "" : "kept: ",
                Units.time(ns),
                Units.count(launches, "launch", "launches"),
                countsAllWork() || summarisedLaunches == 0
                    ? ""
                    : "; " + Units.count(summarisedLaunches) + " more in summaries");
  }
}
