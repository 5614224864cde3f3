package io.gpuspan.tools.compare;

import org.jspecify.annotations.Nullable;

/**
 * How the time of one thing differs between two runs.
 *
 * @param beforeNs the figure that shows the difference; the plain mean if there is none
 * @param verdict slower, faster, noise or unsure
 */
record Difference(double beforeNs, double afterNs, Verdict verdict) {
  /** Of all pairs of a stretch before and one after, so many must differ in one direction. */
  private static final double AGREEING_PAIRS = 0.9;

  /** The rank test's bar: a chance of 1 in 100. */
  private static final double LEAST_Z = 2.58;

  private static final double LEAST_ERRORS = 3;

  // A few values convince if a wide gap lies between those before and those after.
  private static final int FEW = 2;
  static final double WIDE_GAP = 2;

  /** So many stretches that lie that far above all of the other side's are a tail, not freaks. */
  private static final int TAIL = 4;

  /** From so many values on, a mean is steady. */
  private static final int MANY = 100;

  /** What only the means show must be this large, since a few outliers can move them. */
  static final double LARGE_SHARE = 0.3;

  /** The least change that counts, as a share and in time. Whole runs differ by as much. */
  record Floor(double share, long ns) {
    boolean isPassed(double beforeNs, double afterNs) {
      double change = Math.abs(afterNs - beforeNs);
      return change > 0 && change >= Math.max(share * beforeNs, (double) ns);
    }

    Floor atLeast(double least) {
      return new Floor(Math.max(share, least), ns);
    }
  }

  double share() {
    return afterNs / Math.max(1, beforeNs) - 1;
  }

  /** Returns the real change, if there is one. */
  static @Nullable Difference proven(Measure before, Measure after, Floor floor) {
    double[] old = before.times.means();
    double[] now = after.times.means();
    int fewest = Math.min(old.length, now.length);
    boolean isRanked = fewest >= Stretches.ENOUGH;
    boolean agree =
        isRanked
            ? ranksDiffer(old, now)
            : fewest >= FEW
                && (isFarAbove(now, old, now.length) || isFarAbove(old, now, old.length));
    if (agree && floor.isPassed(before.typicalNs(), after.typicalNs())) {
      return real(before.typicalNs(), after.typicalNs());
    }
    // A change in only a part of the run, or of the values, shows in the means.
    double beforeNs = before.times.meanNs();
    double afterNs = after.times.meanNs();
    double errorNs = Math.hypot(before.times.errorNs(), after.times.errorNs());
    boolean isNoChance =
        (Math.abs(afterNs - beforeNs) >= LEAST_ERRORS * errorNs
                && (isRanked || Math.min(before.count(), after.count()) >= MANY))
            || (afterNs > beforeNs ? hasTail(now, old) : hasTail(old, now));
    return isNoChance && fewest > 0 && floor.atLeast(LARGE_SHARE).isPassed(beforeNs, afterNs)
        ? real(beforeNs, afterNs)
        : null;
  }

  private static Difference real(double beforeNs, double afterNs) {
    return new Difference(beforeNs, afterNs, afterNs > beforeNs ? Verdict.SLOWER : Verdict.FASTER);
  }

  private static boolean hasTail(double[] slower, double[] faster) {
    return slower.length >= TAIL
        && faster.length >= TAIL * TAIL
        && isFarAbove(slower, faster, TAIL);
  }

  /** Whether so many of the upper means lie far above all of the lower. */
  private static boolean isFarAbove(double[] upper, double[] lower, int many) {
    return upper[upper.length - many] >= WIDE_GAP * lower[lower.length - 1];
  }

  /** Mann and Whitney's test. */
  private static boolean ranksDiffer(double[] before, double[] after) {
    double pairs = (double) before.length * after.length;
    double larger = 0;
    for (double old : before) {
      for (double now : after) {
        larger += Math.signum(now - old) / 2;
      }
    }
    double lead = Math.abs(larger) / pairs;
    double z = lead / Math.sqrt((before.length + after.length + 1) / (12 * pairs));
    return lead >= AGREEING_PAIRS - 0.5 && z >= LEAST_Z;
  }
}
