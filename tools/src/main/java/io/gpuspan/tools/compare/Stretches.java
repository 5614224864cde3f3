package io.gpuspan.tools.compare;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A series of times, kept as up to 32 stretches with about as many values each. Times that follow
 * each other rise and fall together, with the clock rate or the load, so a million of them prove no
 * more than their stretches do.
 */
final class Stretches {
  /** With fewer values or stretches than this, noise cannot be measured. */
  static final int ENOUGH = 5;

  private static final int MOST = 32;

  private static final class Stretch {
    double count;
    double ns;

    double mean() {
      return ns / count;
    }
  }

  private List<Stretch> all = new ArrayList<>();
  private double length = 1;
  private double count;
  private double totalNs;

  /** Takes one value, or some that stay together, such as those of a profile's interval. */
  void add(double values, double ns) {
    if (all.size() == MOST && all.get(MOST - 1).count >= length) {
      List<Stretch> shorter = all;
      all = new ArrayList<>();
      length = 2 * count / MOST;
      shorter.forEach(stretch -> append(stretch.count, stretch.ns));
    }
    append(values, ns);
    count += values;
    totalNs += ns;
  }

  private void append(double values, double ns) {
    if (all.isEmpty() || all.get(all.size() - 1).count >= length) {
      all.add(new Stretch());
    }
    Stretch last = all.get(all.size() - 1);
    last.count += values;
    last.ns += ns;
  }

  double meanNs() {
    return totalNs / Math.max(1, count);
  }

  /** Returns the mean without the slowest stretch, unless that is too much of the series. */
  double trimmedMeanNs() {
    return all.stream()
        .max(Comparator.comparingDouble(Stretch::mean))
        .filter(slowest -> slowest.count * ENOUGH <= count)
        .map(slowest -> (totalNs - slowest.ns) / (count - slowest.count))
        .orElse(meanNs());
  }

  /** Returns the standard error of the mean, which takes two stretches. */
  double errorNs() {
    double squares =
        all.stream().mapToDouble(each -> Math.pow(each.ns - meanNs() * each.count, 2)).sum();
    return Math.sqrt(squares * all.size() / Math.max(1, all.size() - 1)) / Math.max(1, count);
  }

  /** Returns the share by which neighbours usually differ. A program's phases do not add to it. */
  double jitter() {
    double[] shares =
        IntStream.range(1, all.size())
            .mapToDouble(i -> (1 + all.get(i).mean()) / (1 + all.get(i - 1).mean()))
            .map(ratio -> Math.max(ratio, 1 / ratio) - 1)
            .sorted()
            .toArray();
    return all.size() < ENOUGH ? 0 : median(shares);
  }

  /** Returns the means in ascending order. A last stretch that is not full is left out. */
  double[] means() {
    return all.stream()
        .filter(stretch -> stretch.count >= length)
        .mapToDouble(Stretch::mean)
        .sorted()
        .toArray();
  }

  static double median(double[] sorted) {
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
