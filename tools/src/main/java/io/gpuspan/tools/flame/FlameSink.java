package io.gpuspan.tools.flame;

import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import io.gpuspan.model.profile.Interval;
import io.gpuspan.model.profile.Requester;
import io.gpuspan.tools.read.run.ApplicationSpan;
import io.gpuspan.tools.read.run.MetricPoint;
import io.gpuspan.tools.read.run.RunSink;
import io.gpuspan.tools.read.run.Window;
import io.gpuspan.tools.report.spans.ProcessKey;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.spans.TracedProcess;
import io.gpuspan.tools.report.totals.AllWork;
import io.gpuspan.tools.report.totals.Totals;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes an input's {@link Flames}, from the same source as the report's totals. */
public class FlameSink implements RunSink {
  private final AllWork allWork = new AllWork(function -> false);
  private final Map<Attributes, TracedProcess> processes = new LinkedHashMap<>();
  private final ProfileStacks profile = new ProfileStacks();
  private final SpanStacks spans = new SpanStacks();
  private Attributes resource = Attributes.empty();
  private @Nullable TracedProcess current;
  private boolean isWindow;
  private long startNs = Long.MAX_VALUE;
  private long endNs;

  @Override
  public void resource(Attributes next) {
    resource = next;
    current = null;
  }

  @Override
  public void accept(Event event) throws IOException {
    if (current == null) {
      current = TracedProcess.among(processes, resource);
    }
    ReportSpan span = new ReportSpan(current, event);
    current.observe(span);
    cover(span.startNs, span.endNs);
    // A sample's stacks will not be used, and a long run has millions.
    if (!current.leftWorkOut && !current.hasSkippedWork()) {
      spans.add(span, event.attributes());
    }
  }

  @Override
  public void applicationSpan(ApplicationSpan span) {}

  @Override
  public void metric(MetricPoint point) throws IOException {
    allWork.metrics.add(point);
  }

  @Override
  public void interval(Attributes process, Interval interval) throws IOException {
    allWork.add(ProcessKey.of(process), interval);
    profile.add(interval);
    cover(interval.startNs(), interval.endNs());
  }

  @Override
  public void coversOnly(Window window) {
    isWindow = true;
  }

  private void cover(long fromNs, long untilNs) {
    startNs = Math.min(startNs, fromNs);
    endNs = Math.max(endNs, untilNs);
  }

  /** Call it once, when all is read. */
  public Flames flames() {
    allWork.choose(List.copyOf(processes.values()), isWindow);
    Totals totals = allWork.totals();
    if (allWork.spansAreAll()) {
      FlameTree ofSpans = spans.finish();
      FlameTree ofProfile = profile.finish();
      // The profile has whole stacks and knows the requests, but it may cover another time.
      boolean agree = Math.abs(ofProfile.totalNs() - ofSpans.totalNs()) <= ofSpans.totalNs() / 1000;
      return agree ? of(ofProfile, "profile") : of(ofSpans, "spans");
    }
    if (totals != null) {
      return of(totals == allWork.profile ? profile.finish() : leavesOf(totals), totals.source);
    }
    if (processes.isEmpty()) {
      return of(new FlameTree(), "spans");
    }
    TracedProcess uncovered = allWork.uncovered();
    return Flames.refused(
        "the spans are only a sample, and %s has no profile. The agent's file= writes one"
            .formatted(uncovered == null ? "the input" : uncovered.name));
  }

  private static FlameTree leavesOf(Totals metrics) {
    FlameTree tree = new FlameTree();
    metrics
        .work(key -> Frame.ofWork(key.operation(), key.subject()))
        .forEach((work, total) -> tree.add(null, work, Requester.NOBODY, total.ns()));
    return tree;
  }

  private Flames of(FlameTree tree, String source) {
    return tree.totalNs() > 0
        ? new Flames(tree, source, Math.min(startNs, endNs), endNs, null)
        : Flames.refused(
            "no work was timed on a device in the "
                + (isWindow ? "window of --since and --until" : "input"));
  }
}
