package io.gpuspan.tools.compare;

import static java.util.Objects.requireNonNull;

import io.gpuspan.model.Units;
import io.gpuspan.tools.report.figures.Column;
import io.gpuspan.tools.report.figures.Figures;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a comparison holds against a limit. Each entry is a sentence.
 *
 * @param share the limit
 * @param regressions these are proven to be over it
 * @param doubts these are over it, but not proven
 * @param obstacle why passing would mean nothing, if that is so
 */
public record Threshold(
    double share, List<String> regressions, List<String> doubts, @Nullable String obstacle) {

  /** A row with less effect than this on its table's time fails no threshold. */
  private static final double LEAST_EFFECT = 0.01;

  public static Threshold check(Comparison comparison, double share) {
    Threshold result =
        new Threshold(share, new ArrayList<>(), new ArrayList<>(), obstacle(comparison));
    comparison.newFailures.stream()
        .filter(Failures.Failure::isOfWork)
        .forEach(failure -> result.regressions.add("Work now fails: " + failure + "."));
    comparison.sections.forEach(section -> result.checkRows(section, comparison));
    result.checkDevice(comparison);
    if (!Double.isNaN(comparison.scale)) {
      result.checkCalls(comparison);
    }
    return result;
  }

  private void checkRows(Comparison.Section section, Comparison comparison) {
    double tableNs = Comparison.totalNs(section.changes(), Change::after);
    double wholeNs = Math.max(tableNs, Comparison.totalNs(comparison.onDevice, Change::after));
    // Under another mix of requests, one kernel may be given other sizes.
    boolean isSameWork = !Double.isNaN(comparison.scale) || section.equals(comparison.requests);
    for (Change change : section.changes()) {
      Difference difference = change.difference();
      if (difference == null || requireNonNull(change.after()).mayBeWaiting) {
        continue;
      }
      boolean isProven = difference.verdict() == Verdict.SLOWER && difference.share() > share;
      if (isProven && isSameWork && change.verdict() == Verdict.SLOWER) {
        if ((double) change.effectNs() >= LEAST_EFFECT * tableNs) {
          regressions.add(sentence(change, difference));
        }
        continue;
      }
      // Fewer launches that each do more are fine, but only if the run is known to be no shorter.
      if (isOfCalls(change) || (change.verdict() == Verdict.FEWER && comparison.isLengthKnown)) {
        continue;
      }
      Suspicion suspicion = requireNonNull(change.suspicion());
      Difference usual = isProven ? difference : suspicion.usual();
      double slightNs = LEAST_EFFECT * wholeNs;
      // Chance easily makes an outlier, or changes one of a few values.
      double muchNs = Math.max(slightNs, share * wholeNs);
      if (!doubt(change, usual, change.isRare() ? muchNs : slightNs)) {
        doubt(change, suspicion.withOutliers(), muchNs);
      }
    }
  }

  private boolean doubt(Change change, @Nullable Difference times, double leastNs) {
    return times != null
        && times.share() > share
        && change.addedBy(times) >= leastNs
        && doubts.add(sentence(change, times));
  }

  private static String sentence(Change change, Difference times) {
    return "%s went from %s to %s (%s)."
        .formatted(
            change.name(),
            Units.time(Math.round(times.beforeNs())),
            Units.time(Math.round(times.afterNs())),
            Figures.shareChange(times.share()));
  }

  private void checkDevice(Comparison comparison) {
    Double real = comparison.deviceChange;
    Double feared = comparison.deviceChange(verdict -> verdict != Verdict.NOISE);
    if (real != null && real > share) {
      regressions.add("The time on the device grew by " + Figures.share(real) + ".");
    } else if (feared != null && feared > share && doubts.isEmpty()) {
      doubts.add("The time on the device may have grown by " + Figures.share(feared) + ".");
    }
  }

  /**
   * A wait can move from one call to another, so only their sum tells. Any saving may be its other
   * end, and a longer wait for the device is judged as the device's time.
   */
  private void checkCalls(Comparison comparison) {
    List<Change> lines = comparison.lines.changes();
    double deviceGrowthNs = deviceGrowthNs(comparison);
    double realNs = addedNs(lines, Verdict::isChange, deviceGrowthNs);
    double fearedNs = addedNs(lines, verdict -> verdict != Verdict.NOISE, deviceGrowthNs);
    double was = comparison.scale * Comparison.totalNs(lines, Change::before);
    boolean isProven = realNs > share * was;
    double addedNs = isProven ? realNs : fearedNs;
    if (was > 0 && addedNs > share * was) {
      (isProven ? regressions : doubts)
          .add(
              "The calls take %s longer in all, which is %s of the lines' earlier time."
                  .formatted(Units.time(Math.round(addedNs)), Figures.share(addedNs / was)));
    }
  }

  private static double addedNs(
      List<Change> lines, Predicate<Verdict> isCounted, double deviceGrowthNs) {
    double ownNs = 0;
    double waitsNs = 0;
    for (Change line : lines) {
      if (isOfCalls(line) && (isCounted.test(line.verdict()) || line.effectNs() < 0)) {
        boolean waits =
            requireNonNull(line.after() != null ? line.after() : line.before()).mayBeWaiting;
        ownNs += waits ? 0 : (double) line.effectNs();
        waitsNs += waits ? (double) line.effectNs() : 0;
      }
    }
    return ownNs + waitsNs - Math.max(0, Math.min(waitsNs, deviceGrowthNs));
  }

  /** Returns the most that the device's time can have grown by, outliers included. */
  private static double deviceGrowthNs(Comparison comparison) {
    List<Change> rows = comparison.onDevice;
    double variance =
        rows.stream()
            .flatMap(row -> Stream.of(row.before(), row.after()))
            .filter(Objects::nonNull)
            .mapToDouble(side -> Math.pow(side.marginNs() * (double) side.count(), 2))
            .sum();
    return Comparison.totalNs(rows, Change::after)
        - comparison.scale * Comparison.totalNs(rows, Change::before)
        + Math.sqrt(variance);
  }

  private static boolean isOfCalls(Change change) {
    return "call".equals(change.row().get(Column.TIMED_ON));
  }

  private static @Nullable String obstacle(Comparison comparison) {
    for (Run run : List.of(comparison.before, comparison.after)) {
      if (run.isReadInPart) {
        return run.name + " could be read only in part";
      }
      if (!run.isComplete()) {
        return run.name + " has only a sample of its spans, and no profile or metrics";
      }
    }
    if (comparison.news.kernels.isEmpty() && !comparison.olds.kernels.isEmpty()) {
      return "the later run has no kernel's time from the device";
    }
    boolean hasCommonGround =
        comparison.deviceChange != null
            || comparison.sections.stream()
                .flatMap(section -> section.changes().stream())
                .anyMatch(change -> change.difference() != null);
    return hasCommonGround ? null : "the two runs have no times that can be compared";
  }
}
