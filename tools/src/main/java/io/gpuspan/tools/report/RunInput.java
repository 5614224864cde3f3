package io.gpuspan.tools.report;

import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import io.gpuspan.model.profile.Interval;
import io.gpuspan.tools.read.run.ApplicationSpan;
import io.gpuspan.tools.read.run.MetricPoint;
import io.gpuspan.tools.read.run.RunSink;
import io.gpuspan.tools.read.run.Window;
import io.gpuspan.tools.report.spans.ProcessKey;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.spans.TracedProcess;
import io.gpuspan.tools.report.totals.AllWork;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What a report and a flame graph both need of an input: each span parsed, its processes, and the
 * source of its totals.
 */
public class RunInput implements RunSink {
  final HelperSkipper helpers;
  final AllWork allWork;
  private final Map<Attributes, TracedProcess> processes = new LinkedHashMap<>();
  private final List<BiConsumer<ReportSpan, Attributes>> spanTakers = new ArrayList<>();
  private final List<BiConsumer<ProcessKey, Interval>> intervalTakers = new ArrayList<>();
  private @Nullable TracedProcess current;
  private @Nullable List<TracedProcess> withSpans;
  private boolean isWindow;

  /** Counts the work of these packages, classes and methods under the lines that call them. */
  protected RunInput(List<String> libraries) {
    helpers = new HelperSkipper(libraries);
    allWork = new AllWork(helpers::isHelper);
  }

  /** Hands on each span, with its attributes as they were read. */
  public final void onSpan(BiConsumer<ReportSpan, Attributes> taker) {
    spanTakers.add(taker);
  }

  public final void onInterval(BiConsumer<ProcessKey, Interval> taker) {
    intervalTakers.add(taker);
  }

  @Override
  public void resource(Attributes resource) throws IOException {
    current = TracedProcess.among(processes, resource);
  }

  @Override
  public void accept(Event event) {
    if (current == null) {
      current = processes.computeIfAbsent(Attributes.empty(), TracedProcess::new);
    }
    ReportSpan span = new ReportSpan(current, helpers.apply(event));
    current.observe(span);
    for (BiConsumer<ReportSpan, Attributes> taker : spanTakers) {
      taker.accept(span, event.attributes());
    }
  }

  @Override
  public void applicationSpan(ApplicationSpan span) {}

  @Override
  public void metric(MetricPoint point) throws IOException {
    allWork.metrics.add(point);
  }

  @Override
  public void interval(Attributes resource, Interval interval) throws IOException {
    ProcessKey process = ProcessKey.of(resource);
    allWork.add(process, interval);
    intervalTakers.forEach(taker -> taker.accept(process, interval));
  }

  @Override
  public void coversOnly(Window window) {
    isWindow = true;
  }

  public final boolean isWindow() {
    return isWindow;
  }

  /** Chooses the source of the totals, and returns the processes with spans. Nothing may follow. */
  public final List<TracedProcess> settle() {
    if (withSpans == null) {
      withSpans = processes.values().stream().filter(process -> process.spans > 0).toList();
      allWork.choose(withSpans, isWindow);
    }
    return withSpans;
  }

  public final AllWork allWork() {
    return allWork;
  }

  /** Whether all work has spans. A flight recorder's are not all, though nothing else has more. */
  public final boolean hasAllSpans() {
    return settle().stream().noneMatch(TracedProcess::sampled) && allWork.spansAreAll();
  }
}
