package io.gpuspan.tools.compare;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells a longer run, in which everything happens more often, from a release that does more. */
final class RunLength {
  /** What happens fewer times than this is set-up, which does not grow with the run. */
  static final int LEAST_LAUNCHES = 10;

  static final String OPTION = "--length-ratio";

  private static final double TOLERANCE = 0.1;

  private RunLength() {}

  /**
   * Returns how much more work the later run was given: NaN if it was other work, and null if
   * nothing tells.
   */
  static @Nullable Double byRequests(Run before, Run after, List<String> notes) {
    Map<String, Long> oldCounts = before.requestCounts;
    Map<String, Long> newCounts = after.requestCounts;
    if (oldCounts == null || newCounts == null) {
      if (!before.requests.isEmpty() && !after.requests.isEmpty()) {
        notes.add(
            "Some GPU work is of requests that have no spans here, so the number of requests does not"
                + " tell the length of the runs.");
      }
      return null;
    }
    // A kind that has begun or ceased to use the GPU is part of the load on both sides.
    Set<String> names = new HashSet<>(before.namesWithWork);
    names.addAll(after.namesWithWork);
    double olds = names.stream().mapToDouble(name -> count(oldCounts, name)).sum();
    double news = names.stream().mapToDouble(name -> count(newCounts, name)).sum();
    if (olds == 0 || news == 0) {
      return null;
    }
    // Whether more than a twentieth of the requests would have to be of another kind.
    if (names.stream()
            .mapToDouble(
                name -> Math.abs(count(newCounts, name) / news - count(oldCounts, name) / olds))
            .sum()
        > TOLERANCE) {
      notes.add(
          "The runs have a different mix of requests. So counts are not compared, and only requests"
              + " can be proven too slow for a threshold.");
      return Double.NaN;
    }
    double ratio = news / olds;
    if (Math.abs(ratio - 1) > TOLERANCE / 2) {
      notes.add(
          String.format(
              Locale.ROOT,
              "The later run has %.2f times as many requests. That is taken for the length of the run, not for a change.",
              ratio));
    }
    return ratio;
  }

  private static double count(Map<String, Long> counts, String name) {
    return (double) counts.getOrDefault(name, 0L);
  }
}
