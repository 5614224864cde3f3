package io.gpuspan.tools.compare;

import io.gpuspan.tools.compare.Difference.Floor;
import java.util.Comparator;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The differences that noise does not explain, proven or not.
 *
 * @param usual in the usual values
 * @param withOutliers in the mean of all values. A busy machine moves that, so it must differ more
 */
record Suspicion(@Nullable Difference usual, @Nullable Difference withOutliers) {
  static Suspicion of(Measure before, Measure after, Floor floor) {
    Measure faster = before.meanNs() < after.meanNs() ? before : after;
    double jitter = Math.max(before.times.jitter(), after.times.jitter());
    // Elsewhere than on a CPU, such unsteady times are the program's own doing.
    double noise = faster.isOnCpu() ? 2 * jitter : Math.min(2 * jitter, Difference.LARGE_SHARE);
    Floor beyondJitter = floor.atLeast(noise);
    Floor large = beyondJitter.atLeast(Difference.LARGE_SHARE);
    Floor doubled = beyondJitter.atLeast(Difference.WIDE_GAP - 1);
    double marginNs = Math.hypot(before.marginNs(), after.marginNs()) + 2 * faster.preemptedNs();
    Difference many = unsure(before.meanOfOthersNs(), after.meanOfOthersNs(), large, marginNs);
    return new Suspicion(
        unsure(before.times.trimmedMeanNs(), after.times.trimmedMeanNs(), beyondJitter, 0),
        many != null ? many : unsure(before.meanNs(), after.meanNs(), doubled, marginNs));
  }

  private static @Nullable Difference unsure(
      double beforeNs, double afterNs, Floor floor, double marginNs) {
    double changeNs = Math.max(0, Math.abs(afterNs - beforeNs) - marginNs);
    return floor.isPassed(beforeNs, beforeNs + changeNs)
        ? new Difference(beforeNs, afterNs, Verdict.UNSURE)
        : null;
  }

  /** Returns the one that grew most. */
  @Nullable Difference worst() {
    return Stream.of(usual, withOutliers)
        .filter(Objects::nonNull)
        .max(Comparator.comparingDouble(Difference::share))
        .orElse(null);
  }
}
