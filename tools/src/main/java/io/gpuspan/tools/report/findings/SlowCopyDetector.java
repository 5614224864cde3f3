package io.gpuspan.tools.report.findings;

import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import io.gpuspan.model.Units;
import io.gpuspan.tools.report.figures.BoundedGroups;
import io.gpuspan.tools.report.figures.KernelNames;
import io.gpuspan.tools.report.figures.Sums;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.spans.Sees;
import io.gpuspan.tools.report.spans.TracedProcess;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds kernels whose copies take longer than they do. Where no one kernel is to blame, it weighs
 * all of a process's copies against all of its kernels.
 */
@Sees(value = Layer.DEVICE, feeds = true)
public final class SlowCopyDetector implements Detector {
  private static final Finding.Kind KIND =
      new Finding.Kind("copies_dominate", "Copies take longer than the kernels they feed");
  private static final String ADVICE =
      "Keep data on the device between launches, and copy only what changed and only the results"
          + " you read.";
  private static final String APARAPI_ADVICE = " Call setExplicit(true), and use put() and get().";
  private static final String QUEUE_ADVICE =
      " Overlap the copies that remain with kernels, on a second queue or stream.";

  // Worth a finding is a loss that recurs, or a single one that is large.
  private static final int MIN_LAUNCHES = 5;
  private static final long MIN_COPY_NS = 1_000_000;
  private static final long LARGE_EXCESS_NS = 100_000_000;

  private static final double MIN_SHARE_OF_DEVICE_TIME = 0.25;

  private final BoundedGroups<TracedProcess, Balance> byRun = new BoundedGroups<>(Balance::new);
  private final BoundedGroups<Key, Balance> byKernel = new BoundedGroups<>(Balance::new);

  private record Key(TracedProcess run, String kernel) {}

  private static final class Balance {
    final Occurrences copies = new Occurrences();
    final Occurrences launches = new Occurrences();

    void add(ReportSpan span) {
      (span.operation == Operation.COPY ? copies : launches).add(span);
    }

    boolean copiesDominate(TracedProcess run) {
      // Sampling may keep the one upload at the start and drop most of the launches that it feeds.
      boolean fair = !run.sampled() || (!run.biased() && copies.count >= launches.count);
      long excessNs = copies.totalNs - launches.totalNs;
      boolean recurs = launches.count >= MIN_LAUNCHES && copies.totalNs >= MIN_COPY_NS;
      return fair && launches.count > 0 && excessNs > (recurs ? 0 : LARGE_EXCESS_NS);
    }

    Finding finding(String kernels) {
      return KIND.at(
              copies.example(),
              "%s between host and device%s took %s, against %s for %s of %s."
                  .formatted(
                      Units.count(copies.count, "copy", "copies"),
                      copies.bytes > 0 ? ", " + Units.bytes(copies.bytes) + " in all," : "",
                      Units.time(copies.totalNs),
                      Units.time(launches.totalNs),
                      Units.count(launches.count, "launch", "launches"),
                      kernels),
              ADVICE + (copies.example().origin.isAparapi() ? APARAPI_ADVICE : QUEUE_ADVICE))
          .costing(copies.totalNs);
    }
  }

  @Override
  public void accept(ReportSpan span) {
    boolean transfer =
        span.operation == Operation.COPY && !"device_to_device".equals(span.direction);
    if (span.timed && (transfer || span.operation == Operation.LAUNCH)) {
      byRun.of(span.run).add(span);
      if (span.kernel != null) {
        byKernel.of(new Key(span.run, span.kernel)).add(span);
      }
    }
  }

  @Override
  public List<Finding> finish() {
    List<Map.Entry<Key, Balance>> blamed =
        byKernel.entries().stream()
            .filter(entry -> isToBlame(entry.getKey().run(), entry.getValue()))
            .sorted(Comparator.comparingLong(entry -> -entry.getValue().copies.totalNs))
            .toList();
    Set<TracedProcess> explained =
        blamed.stream().map(e -> e.getKey().run()).collect(Collectors.toSet());
    return Stream.concat(
            blamed.stream()
                .map(
                    entry ->
                        entry.getValue().finding(KernelNames.shorten(entry.getKey().kernel()))),
            byRun.entries().stream()
                .filter(e -> !explained.contains(e.getKey()))
                .filter(e -> e.getValue().copiesDominate(e.getKey()))
                .map(e -> e.getValue().finding(allKernels(e.getValue().launches))))
        .toList();
  }

  /** A kernel that merely runs first, after the one upload that serves all, is not to blame. */
  private static boolean isToBlame(TracedProcess run, Balance kernel) {
    return kernel.copiesDominate(run)
        && kernel.launches.count >= MIN_LAUNCHES
        && kernel.copies.totalNs
            >= MIN_SHARE_OF_DEVICE_TIME * (double) Sums.plus(run.kernelNs, run.copyNs);
  }

  private static String allKernels(Occurrences launches) {
    return (launches.count == 1 ? "" : "all kernels, such as ")
        + KernelNames.shorten(String.valueOf(launches.example().kernel));
  }
}
