package io.gpuspan.tools.compare;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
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
    long olds = requests(before);
    long news = requests(after);
    if (olds == 0 || news == 0) {
      return null;
    }
    if (!before.hasAllRequests || !after.hasAllRequests) {
      notes.add(
          "Some GPU work is of requests that have no spans here, so the number of requests does not"
              + " tell the length of the runs.");
      return null;
    }
    if (mixDiffers(before, after)) {
      notes.add(
          "The runs have a different mix of requests. So counts are not compared, and only requests"
              + " can be proven too slow for a threshold.");
      return Double.NaN;
    }
    double ratio = (double) news / (double) olds;
    if (Math.abs(ratio - 1) > TOLERANCE / 2) {
      notes.add(
          String.format(
              Locale.ROOT,
              "The later run has %.2f times as many requests. That is taken for the length of the run, not for a change.",
              ratio));
    }
    return ratio;
  }

  /** Whether more than a twentieth of the requests would have to be of another kind. */
  private static boolean mixDiffers(Run before, Run after) {
    Map<String, Double> shifts = new HashMap<>();
    for (Run run : List.of(before, after)) {
      double weight = (run == before ? -1.0 : 1.0) / (double) requests(run);
      run.requests.forEach(
          (kind, times) ->
              shifts.merge(kind.name(), weight * (double) times.measure.count(), Double::sum));
    }
    return shifts.values().stream().mapToDouble(Math::abs).sum() > TOLERANCE;
  }

  private static long requests(Run run) {
    return run.requests.values().stream().mapToLong(kind -> kind.measure.count()).sum();
  }
}
