package io.gpuspan.tools.compare;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.gpuspan.tools.report.figures.Column;
import io.gpuspan.tools.report.tables.Table.Row;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * One row of a comparison.
 *
 * @param row the cells that say what it is about
 * @param difference null for what is new or gone, or known only by its stacks
 * @param suspicion what noise does not explain, which may be more than is proven; null likewise
 * @param share the change in the count if it is more or fewer, or else in the time of each
 * @param effectNs the time that the change added to the later run, or saved it
 */
record Change(
    String name,
    Row row,
    @Nullable Measure before,
    @Nullable Measure after,
    @Nullable Difference difference,
    @Nullable Suspicion suspicion,
    Verdict verdict,
    @Nullable Double share,
    long effectNs) {

  static final Comparator<Change> LARGEST_FIRST =
      Comparator.comparing((Change change) -> !change.verdict.isChange())
          .thenComparingLong(change -> -Math.abs(change.effectNs));

  /**
   * How the counts of two runs should relate.
   *
   * @param scale how much more work the later run was given, or NaN if counts mean nothing
   * @param tolerance counts within this share of what was expected are the same
   */
  record Counts(double scale, double tolerance) {
    static final Counts NOT_JUDGED = new Counts(Double.NaN, 0);

    /** Work in a loop grows with the run, and set-up does not, so either count is as expected. */
    double expected(double before, double after) {
      double least = before * Math.min(1, scale);
      boolean differs =
          after < least * (1 - tolerance) - 1 || exceeds(before * Math.max(1, scale), after);
      return differs ? before * scale : after;
    }

    /** In a shorter run, a count that has not fallen is either set-up or added work. */
    boolean mayHaveGrown(double before, double after) {
      return after >= RunLength.LEAST_LAUNCHES && exceeds(before * scale, after);
    }

    private boolean exceeds(double expected, double count) {
      return count > expected * (1 + tolerance) + 1;
    }
  }

  /** Judges one thing, which at least one of the runs has. */
  static Change of(
      String name,
      Row row,
      @Nullable Measure before,
      @Nullable Measure after,
      Difference.Floor least,
      Counts counts) {
    if (before == null) {
      long ns = requireNonNull(after).totalNs();
      return new Change(name, row, null, after, null, null, Verdict.NEW, null, ns);
    }
    if (after == null) {
      boolean scales =
          !Double.isNaN(counts.scale)
              && (before.isByStacks || before.count() >= RunLength.LEAST_LAUNCHES);
      long saved = rounded((double) before.totalNs() * (scales ? counts.scale : 1));
      return new Change(name, row, before, null, null, null, Verdict.GONE, null, -saved);
    }
    if (before.isByStacks || after.isByStacks) {
      return ofTotals(name, row, before, after, counts);
    }
    Difference.Floor floor = least.atLeast(least.share() + before.blur() + after.blur());
    Suspicion suspicion = Suspicion.of(before, after, floor);
    Difference none = new Difference(before.meanNs(), after.meanNs(), Verdict.NOISE);
    Difference difference =
        requireNonNullElse(
            Difference.proven(before, after, floor), requireNonNullElse(suspicion.worst(), none));
    double count = (double) after.count();
    double expected = counts.expected((double) before.count(), count);
    Verdict verdict = difference.verdict();
    double effect = effectOf(difference, before, after, expected);
    Verdict ofCount = count > expected ? Verdict.MORE : Verdict.FEWER;
    if (!verdict.isChange()
        && expected == count
        && counts.mayHaveGrown((double) before.count(), count)) {
      expected = (double) before.count() * counts.scale;
      ofCount = Verdict.UNSURE;
    }
    double share = difference.share();
    // With more launches that each do less, or the reverse, the count may outweigh the time.
    if (expected != count && (!verdict.isChange() || effect * share < 0)) {
      effect =
          verdict.isChange()
              ? effect
              : (count - expected) * (count > expected ? after : before).meanNs();
      verdict = ofCount;
      share = count / Math.max(1, expected) - 1;
    }
    return new Change(
        name, row, before, after, difference, suspicion, verdict, share, rounded(effect));
  }

  /** A total by itself shows no noise, so it proves nothing. */
  private static Change ofTotals(
      String name, Row row, Measure before, Measure after, Counts counts) {
    double ns = (double) after.totalNs();
    double scale = Double.isNaN(counts.scale) ? 1 : counts.scale;
    double expected =
        new Counts(scale, Difference.LARGE_SHARE).expected((double) before.totalNs(), ns);
    return expected == ns
        ? new Change(name, row, before, after, null, null, Verdict.NOISE, null, 0)
        : new Change(
            name,
            row,
            before,
            after,
            null,
            null,
            Verdict.UNSURE,
            ns / Math.max(1, expected) - 1,
            rounded(ns - expected));
  }

  /** The means give the true effect of a real change, unless a freak run turns them against it. */
  private static double effectOf(Difference times, Measure before, Measure after, double expected) {
    double oldNs = before.times.meanNs();
    double newNs = after.times.meanNs();
    return times.verdict().isChange() && (newNs - oldNs) * times.share() >= 0
        ? newNs * (double) after.count() - oldNs * expected
        : times.afterNs() * (double) after.count() - times.beforeNs() * expected;
  }

  /** Returns the time that such a difference adds to the later run. */
  double addedBy(Difference times) {
    return (times.afterNs() - times.beforeNs()) * (double) requireNonNull(after).count();
  }

  /** Whether a side has too few values to show its noise. */
  boolean isRare() {
    return Math.min(requireNonNull(before).count(), requireNonNull(after).count())
        < Stretches.ENOUGH;
  }

  private static long rounded(double ns) {
    return Math.max(-Long.MAX_VALUE, Math.round(ns));
  }

  Row cells() {
    row.with(Column.VERDICT, verdict.label()).with(Column.EFFECT, effectNs);
    row.with(Column.TOTAL_BEFORE, before == null ? null : before.totalNs())
        .with(Column.TOTAL_AFTER, after == null ? null : after.totalNs());
    if (before != null && !before.isByStacks) {
      row.with(Column.COUNT_BEFORE, before.count())
          .with(
              Column.TIME_BEFORE,
              Math.round(difference != null ? difference.beforeNs() : before.typicalNs()));
    }
    if (after != null && !after.isByStacks) {
      row.with(Column.COUNT_AFTER, after.count())
          .with(
              Column.TIME_AFTER,
              Math.round(difference != null ? difference.afterNs() : after.typicalNs()));
    }
    return row.with(Column.CHANGE, share);
  }
}
