package io.gpuspan.tools.compare;

import static java.util.Objects.requireNonNull;

import io.gpuspan.tools.report.figures.Column;
import io.gpuspan.tools.report.tables.Table.Row;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * One row of a comparison.
 *
 * @param row the cells that say what it is about
 * @param difference null for what is new or gone
 * @param share the change in the count if it is more or fewer, or else in the time of each
 * @param effectNs the time that the change added to the later run, or saved it
 */
record Change(
    String name,
    Row row,
    @Nullable Measure before,
    @Nullable Measure after,
    @Nullable Difference difference,
    Verdict verdict,
    @Nullable Double share,
    long effectNs) {

  static final Comparator<Change> LARGEST_FIRST =
      Comparator.comparing((Change change) -> !change.verdict.isChange())
          .thenComparingLong(change -> -Math.abs(change.effectNs));

  /** Counts within this share of what was expected are the same. */
  private static final double COUNT_TOLERANCE = 0.1;

  /**
   * Judges one thing, which at least one of the runs has.
   *
   * @param scale how much more work the later run was given, or NaN if counts mean nothing
   */
  static Change of(
      String name,
      Row row,
      @Nullable Measure before,
      @Nullable Measure after,
      Difference.Floor floor,
      double scale) {
    if (before == null) {
      return new Change(
          name, row, null, after, null, Verdict.NEW, null, requireNonNull(after).totalNs());
    }
    if (after == null) {
      double saved =
          (double) before.totalNs()
              * (Double.isNaN(scale) || before.count() < RunLength.LEAST_LAUNCHES ? 1 : scale);
      return new Change(name, row, before, null, null, Verdict.GONE, null, -(long) saved);
    }
    Difference difference = Difference.of(before, after, floor);
    double expected = expectedCount((double) before.count(), (double) after.count(), scale);
    double count = (double) after.count();
    boolean isMore = count > expected;
    boolean isOfTime = expected == count || difference.verdict().isChange();
    long effect = rounded((count - expected) * (isMore ? after : before).meanNs());
    if (isOfTime) {
      // The means give the true effect, unless a freak run turns them against the verdict.
      boolean meansAgree = (after.meanNs() - before.meanNs()) * difference.share() >= 0;
      effect =
          rounded(
              meansAgree
                  ? after.meanNs() * count - before.meanNs() * expected
                  : difference.afterNs() * count - difference.beforeNs() * expected);
      // With more launches that each do less, or the reverse, the count may outweigh the time.
      isOfTime = (double) effect * difference.share() >= 0 || expected == count;
    }
    Verdict verdict = isOfTime ? difference.verdict() : isMore ? Verdict.MORE : Verdict.FEWER;
    double share = isOfTime ? difference.share() : count / expected - 1;
    return new Change(name, row, before, after, difference, verdict, share, effect);
  }

  private static long rounded(double ns) {
    return Math.max(-Long.MAX_VALUE, Math.round(ns));
  }

  /** Work in a loop grows with the run, and set-up does not, so either count is as expected. */
  private static double expectedCount(double before, double after, double scale) {
    double least = before * Math.min(1, scale);
    double most = before * Math.max(1, scale);
    boolean differs =
        after < least * (1 - COUNT_TOLERANCE) - 1 || after > most * (1 + COUNT_TOLERANCE) + 1;
    return differs ? before * scale : after;
  }

  Row cells() {
    row.with(Column.VERDICT, verdict.label()).with(Column.EFFECT, effectNs);
    if (before != null) {
      row.with(Column.COUNT_BEFORE, before.count())
          .with(Column.TOTAL_BEFORE, before.totalNs())
          .with(
              Column.TIME_BEFORE,
              Math.round(difference != null ? difference.beforeNs() : before.typicalNs()));
    }
    if (after != null) {
      row.with(Column.COUNT_AFTER, after.count())
          .with(Column.TOTAL_AFTER, after.totalNs())
          .with(
              Column.TIME_AFTER,
              Math.round(difference != null ? difference.afterNs() : after.typicalNs()));
    }
    return row.with(Column.CHANGE, share);
  }
}
