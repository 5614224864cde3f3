package io.gpuspan.tools.compare;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import io.gpuspan.model.profile.Interval;
import io.gpuspan.model.profile.Requester;
import io.gpuspan.model.profile.Work;
import io.gpuspan.tools.read.run.ApplicationSpan;
import io.gpuspan.tools.report.Reporter;
import io.gpuspan.tools.report.RunInput;
import io.gpuspan.tools.report.figures.SourceLine;
import io.gpuspan.tools.report.requests.Request;
import io.gpuspan.tools.report.spans.Analysis;
import io.gpuspan.tools.report.spans.ProcessKey;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.spans.Sees;
import io.gpuspan.tools.report.totals.AllWork;
import io.gpuspan.tools.report.totals.Shares;
import io.gpuspan.tools.report.totals.Total;
import io.gpuspan.tools.report.totals.Totals;
import io.gpuspan.tools.report.totals.WorkKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One side of a comparison. Its files are read into {@link #sink}, and then it is finished. */
@Sees({Layer.JAVA, Layer.API, Layer.DEVICE})
public final class Run implements Analysis {
  /** The requests are all there if they account for this share of the launches. */
  private static final double NEARLY_ALL = 0.95;

  final String name;
  final Map<Request.Kind, RequestTimes> requests = new LinkedHashMap<>();
  final Failures failures = new Failures();
  final List<String> notes = new ArrayList<>();
  boolean isReadInPart;

  /** How many requests of each name there were, or null if the input has only some. */
  @Nullable Map<String, Long> requestCounts;

  /** The names of the requests that are known to have used the GPU. */
  final Set<String> namesWithWork = new HashSet<>();

  private final Reporter reporter;
  private final Source spans = new Source(Source.Kind.SPANS);
  private final Source profile = new Source(Source.Kind.PROFILE);

  /** Those that cover all work, the most detailed first. */
  private final List<Source> complete = new ArrayList<>();

  private final Shares<String> byRequest =
      new Shares<>(
          (process, requester) -> requireNonNullElse(requester.request(), Shares.NONE),
          Requester.OTHERS);

  private double launchesForRequests;
  private boolean hasOwnSpans;

  /** {@code libraries} are as for a {@link Reporter}. */
  public Run(String name, List<String> libraries) {
    this.name = name;
    reporter = new Reporter(libraries, List.of(this));
  }

  public RunInput sink() {
    return reporter;
  }

  @Override
  public void accept(ReportSpan span) {
    if (span.error != null) {
      failures.add(span.name, span.error, span.operation != Operation.OTHER);
    }
    if (!span.hasDuration() || span.error != null) {
      return;
    }
    boolean isOnDevice = span.layer == Layer.DEVICE;
    if (isOnDevice && span.operation == Operation.LAUNCH) {
      add(span, spans.kernel(requireNonNull(span.kernel)));
    } else if (isOnDevice && span.operation == Operation.COPY) {
      add(span, spans.copy(requireNonNullElse(span.direction, "unknown")));
    }
    SourceLine site = span.origin.site();
    String call = span.origin.javaCall();
    if (site != null && call != null && (isOnDevice || span.isCalledFromJava())) {
      Line.Times line = spans.line(new Line(site, call, span.origin.kernel()));
      add(span, isOnDevice ? line.onDevice : line.calls);
      line.calls.mayBeWaiting |= !isOnDevice && Line.mayWait(span.operation);
    }
  }

  private static void add(ReportSpan span, Measure measure) {
    measure.add(span.durationNs());
    if (span.layer == Layer.DEVICE) {
      measure.ranOn(span.device());
    }
  }

  @Override
  public void accept(ProcessKey process, Interval interval) {
    Intervals.add(interval, profile);
    byRequest.add(process, interval);
    for (Interval.Calls calls : interval.calls()) {
      if (calls.error() != null && calls.layer() != Layer.DRIVER) {
        failures.add(calls.name(), calls.error(), Intervals.operationOf(calls) != Operation.OTHER);
      }
    }
    for (Work work : interval.work()) {
      if (work.operation() == Operation.LAUNCH
          && work.requesters().stream().anyMatch(requester -> requester.request() != null)) {
        launchesForRequests += (double) work.count();
      }
    }
  }

  public Run finish() {
    reporter.report(
        request -> {
          hasOwnSpans |= request.source() == ApplicationSpan.Source.APPLICATION;
          if (request.isTypical()) {
            requests.computeIfAbsent(request.kind(), k -> new RequestTimes()).add(request);
          }
        });
    isReadInPart = !reporter.notesOfDamage().isEmpty();
    notes.addAll(reporter.notesOfDamage());
    AllWork allWork = reporter.allWork();
    boolean spansAreAll = reporter.hasAllSpans();
    if (spansAreAll) {
      complete.add(spans);
    }
    CallersOfHelpers.move(allWork.profile, profile);
    for (Totals totals : allWork.complete()) {
      complete.add(totals == allWork.profile ? withTimes(profile) : metrics(totals));
    }
    requests.keySet().forEach(kind -> namesWithWork.add(kind.name()));
    namesWithWork.addAll(byRequest.all().keySet());
    requestCounts = countsOfAgent();
    // The agent's records would not do: they are of only those requests that reached the GPU.
    if (requestCounts == null
        && hasOwnSpans
        && (spansAreAll || requestsExplainTheLaunches(!allWork.dropped().isEmpty()))) {
      Map<String, Long> counts = new HashMap<>();
      requests.forEach(
          (kind, times) -> counts.merge(kind.name(), times.measure.count(), Long::sum));
      requestCounts = counts;
    }
    return this;
  }

  /** Returns null unless they have each kind of request, and those did nearly all the work. */
  private @Nullable Map<String, Long> countsOfAgent() {
    Map<String, Long> counts = new HashMap<>();
    reporter.requests().counts().forEach((kind, n) -> counts.merge(kind.name(), n, Long::sum));
    Set<String> names = new HashSet<>(counts.keySet());
    reporter.requests().renamings().forEach(renaming -> names.add(renaming.from().name()));
    double explained =
        names.stream()
            .map(byRequest.all()::get)
            .filter(Objects::nonNull)
            .mapToDouble(share -> (double) share.launches.count())
            .sum();
    return !counts.isEmpty()
            && requests.keySet().stream().allMatch(kind -> counts.containsKey(kind.name()))
            && explained >= NEARLY_ALL * launchesForRequests
        ? counts
        : null;
  }

  /** The profile counts even what the runtime would not time. */
  private static Source withTimes(Source source) {
    Stream.of(source.kernels, source.copies)
        .forEach(rows -> rows.values().removeIf(row -> row.totalNs() == 0));
    return source;
  }

  private Source metrics(Totals totals) {
    Source metrics = new Source(Source.Kind.METRICS);
    addMetrics(totals.bySubject(Operation.LAUNCH, null), metrics::kernel);
    addMetrics(totals.bySubject(Operation.COPY, null), metrics::copy);
    if (complete.isEmpty()) {
      totals
          .calls(Totals.CallKey::error)
          .keySet()
          .forEach(e -> failures.add(Failures.ANY_CALL, e, true));
      launchesForRequests = (double) totals.all(WorkKey::isLaunch).count();
    }
    return metrics;
  }

  private static void addMetrics(Map<String, Total> totals, Function<String, Measure> rows) {
    totals.forEach(
        (subject, total) -> {
          if (total.count() > 0) {
            Measure row = rows.apply(subject);
            row.addToTotals(total.count(), total.ns(), total.maxNs(), 0);
            row.times.add((double) total.count(), (double) total.count() * row.meanOfOthersNs());
          }
        });
  }

  /** A request whose spans and summary were dropped is taken to be like the others of its kind. */
  private boolean requestsExplainTheLaunches(boolean hasDrops) {
    double explained = requests.values().stream().mapToDouble(k -> k.launches(hasDrops)).sum();
    return explained >= NEARLY_ALL * launchesForRequests;
  }

  /** Returns the most detailed source that both runs have, or else this run's own best. */
  Source sourceAgainst(Run other) {
    return complete.stream()
        .filter(own -> other.complete.stream().anyMatch(theirs -> theirs.kind == own.kind))
        .findFirst()
        .orElse(
            isComplete() && other.isComplete() ? complete.get(0) : new Source(Source.Kind.NONE));
  }

  boolean isComplete() {
    return !complete.isEmpty();
  }
}
