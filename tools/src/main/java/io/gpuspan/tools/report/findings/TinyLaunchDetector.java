package io.gpuspan.tools.report.findings;

import static java.util.Objects.requireNonNull;

import io.gpuspan.model.Layer;
import io.gpuspan.model.Units;
import io.gpuspan.tools.report.figures.BoundedGroups;
import io.gpuspan.tools.report.figures.Durations;
import io.gpuspan.tools.report.figures.KernelNames;
import io.gpuspan.tools.report.spans.ExampleSpan;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.spans.Sees;
import io.gpuspan.tools.report.spans.TracedProcess;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Finds kernels that are launched often and finish sooner than a launch can be made. Where none of
 * a process's costs enough alone, it weighs them together.
 */
@Sees(Layer.DEVICE)
public final class TinyLaunchDetector implements Detector {
  private static final Finding.Kind KIND =
      new Finding.Kind("tiny_launches", "Launches are too small to pay for their overhead");
  private static final String ADVICE =
      "Give each launch more to do: cover more items with one grid, move the host's loop into the"
          + " kernel, or fuse kernels that follow each other.";
  private static final String GRAPH_ADVICE =
      " A graph launches a fixed sequence at the cost of one.";
  private static final String JAVA_ADVICE = " Work this small may be faster in plain Java.";
  private static final int MIN_LAUNCHES = 100;

  /** More kernels than this make one finding. */
  private static final int MAX_NAMED = 3;

  /** About what it costs to queue, dispatch and complete a launch, of which the call is a part. */
  private static final long USUAL_OVERHEAD_NS = 10_000;

  /** A launch call that takes longer than this is waiting, for a full queue say, not working. */
  private static final long MAX_OVERHEAD_NS = 100_000;

  private static final double MIN_SHARE_OF_KERNEL_TIME = 0.05;

  /** Less than this means that a few long runs, not the many short ones, have the kernel's time. */
  private static final double MIN_SHARE_OF_OWN_TIME = 0.2;

  private final BoundedGroups<Key, Launches> kernels = new BoundedGroups<>(Launches::new);

  private record Key(TracedProcess run, String kernel) {}

  private static final class Launches {
    final Durations onDevice = new Durations();
    final Durations calls = new Durations();
    final ExampleSpan costliest = new ExampleSpan();

    long overheadNs() {
      return Math.max(USUAL_OVERHEAD_NS, Math.min(calls.percentile(50), MAX_OVERHEAD_NS));
    }

    long allOverheadNs() {
      return overheadNs() * onDevice.count();
    }

    boolean areTiny() {
      return onDevice.count() >= MIN_LAUNCHES
          && onDevice.percentile(50) < overheadNs()
          && onDevice.max() < Math.max(allOverheadNs(), OutlierDetector.MIN_EXCESS_NS)
          && allOverheadNs() >= MIN_SHARE_OF_OWN_TIME * (double) onDevice.total();
    }

    String describe() {
      return "%s was launched %s times and ran for a median of %s. %s"
          .formatted(
              KernelNames.shorten(String.valueOf(costliest.example().kernel)),
              Units.count(onDevice.count()),
              Units.time(onDevice.percentile(50)),
              describeOverhead());
    }

    private String describeOverhead() {
      long callNs = calls.percentile(50);
      String call = "The launch call alone took a median of " + Units.time(callNs) + ".";
      String usual = "A whole launch usually costs about " + Units.time(USUAL_OVERHEAD_NS) + ".";
      if (callNs > onDevice.percentile(50)) {
        return call;
      }
      return callNs > 0 ? call + " " + usual : usual;
    }
  }

  @Override
  public void accept(ReportSpan span) {
    if (span.isTimedRun() && !span.origin.inGraph()) {
      Launches launches = kernels.of(new Key(span.run, requireNonNull(span.kernel)));
      launches.onDevice.add(span.durationNs());
      launches.costliest.add(span);
      if (span.origin.launchCallNs() != ReportSpan.ABSENT) {
        launches.calls.add(span.origin.launchCallNs());
      }
    }
  }

  @Override
  public List<Finding> finish() {
    Map<TracedProcess, List<Launches>> tiny =
        kernels.values().stream()
            .filter(Launches::areTiny)
            .sorted(Comparator.comparingLong(launches -> -launches.allOverheadNs()))
            .collect(
                Collectors.groupingBy(
                    l -> l.costliest.example().run, LinkedHashMap::new, Collectors.toList()));
    List<Finding> findings = new ArrayList<>();
    tiny.forEach(
        (run, all) -> {
          List<List<Launches>> alone =
              all.stream().map(List::of).filter(one -> matter(run, one)).toList();
          if (alone.isEmpty() || alone.size() > MAX_NAMED) {
            alone = matter(run, all) ? List.of(all) : List.of();
          }
          alone.forEach(some -> findings.add(finding(some)));
        });
    return findings;
  }

  private static long overheadNs(List<Launches> tiny) {
    return tiny.stream().mapToLong(Launches::allOverheadNs).sum();
  }

  private static boolean matter(TracedProcess run, List<Launches> tiny) {
    long otherKernelsNs = run.kernelNs - tiny.stream().mapToLong(one -> one.onDevice.total()).sum();
    return overheadNs(tiny) >= MIN_SHARE_OF_KERNEL_TIME * (double) otherKernelsNs;
  }

  private static Finding finding(List<Launches> tiny) {
    ReportSpan example = tiny.get(0).costliest.example();
    String together =
        "%s kernels that are shorter than a launch ran %s times in all. Of those, "
            .formatted(
                Units.count(tiny.size()),
                Units.count(tiny.stream().mapToLong(one -> one.onDevice.count()).sum()));
    boolean hasGraphs = "cuda".equals(example.api) || "hip".equals(example.api);
    return KIND.at(
            example,
            (tiny.size() > 1 ? together : "") + tiny.get(0).describe(),
            ADVICE
                + (hasGraphs ? GRAPH_ADVICE : "")
                + (example.origin.site() != null ? JAVA_ADVICE : ""))
        .costing(overheadNs(tiny));
  }
}
