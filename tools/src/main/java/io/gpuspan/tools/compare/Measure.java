package io.gpuspan.tools.compare;

import io.gpuspan.model.DeviceIdentity;
import io.gpuspan.tools.report.figures.Sums;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What one source tells of a kernel, a direction of copy, a line or a kind of request. */
final class Measure {
  /** How far off the middle of a histogram's step tends to be. */
  private static final double HALF_A_STEP = 0.05;

  /** The names that PoCL, Intel and AMD give a processor. */
  private static final Pattern CPU =
      Pattern.compile("^(basic|pthread|cpu)\\b|\\b(CPU|Processor)\\b");

  /** Without the outliers that the source can single out. The totals have them all. */
  final Stretches times = new Stretches();

  /** Its calls wait for other work, so their time is not their own. */
  boolean mayBeWaiting;

  /** How many of the times were read from a histogram. */
  double coarse;

  /** Its time is a share of some work, by a sample of stacks, so nothing but its total is known. */
  boolean isByStacks;

  private @Nullable Boolean isOnCpu;
  private long count;
  private long totalNs;
  private long maxNs;
  private double variance;

  static Measure byStacks(long ns) {
    Measure share = new Measure();
    share.isByStacks = true;
    share.totalNs = ns;
    return share;
  }

  void add(long ns) {
    addToTotals(1, ns, ns, 0);
    times.add(1, (double) ns);
  }

  /** {@code errorNs} is the standard error of a time that is an estimate. */
  void addToTotals(long values, long ns, long longestNs, long errorNs) {
    count = Sums.plus(count, values);
    totalNs = Sums.plus(totalNs, ns);
    maxNs = Math.max(maxNs, longestNs);
    variance += (double) errorNs * (double) errorNs;
  }

  void ranOn(DeviceIdentity device) {
    if (isOnCpu == null) {
      isOnCpu = CPU.matcher(device.label()).find();
    }
  }

  /** There the operating system can interrupt a command for milliseconds. */
  boolean isOnCpu() {
    return isOnCpu != null && isOnCpu;
  }

  long count() {
    return count;
  }

  long totalNs() {
    return totalNs;
  }

  double meanNs() {
    return (double) totalNs / (double) Math.max(1, count);
  }

  /** Returns the mean without the slowest value, which may be a warm-up or a freak. */
  double meanOfOthersNs() {
    return count < Stretches.ENOUGH
        ? meanNs()
        : (double) Math.max(0, totalNs - maxNs) / (double) (count - 1);
  }

  /** Returns how far off the mean may be, 19 times in 20, because not every value was timed. */
  double marginNs() {
    return 2 * Math.sqrt(variance) / (double) Math.max(1, count);
  }

  /** Returns the part of the mean that the machine's other work may have caused. */
  double preemptedNs() {
    return isOnCpu() ? Math.max(0, meanNs() - times.meanNs()) : 0;
  }

  /** Returns the share by which the stretches may be off. */
  double blur() {
    return HALF_A_STEP * Math.min(1, coarse / (double) Math.max(1, count));
  }

  /** Returns the median of the stretches' means, which one freak run or a warm-up does not move. */
  double typicalNs() {
    double[] means = times.means();
    return means.length == 0 ? meanNs() : Stretches.median(means);
  }
}
