package io.gpuspan.tools.compare;

import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.totals.Total;
import io.gpuspan.tools.report.totals.Totals;
import io.gpuspan.tools.report.totals.WorkKey;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Moves a profile's device work to the lines that the report gives it: out of a helper, or from an
 * unknown line, to the callers in its stacks.
 */
final class CallersOfHelpers {
  /** What a line's work still has in common with itself when one caller has got all of it. */
  private record Whole(String call, @Nullable String kernel, long count, long ns) {
    static Whole of(Line line, Total work) {
      return new Whole(line.call(), line.kernel(), work.count(), work.ns());
    }
  }

  private CallersOfHelpers() {}

  static void move(Totals totals, Source profile) {
    Map<Line, Total> wanted = totals.workByLine(CallersOfHelpers::lineOf);
    Map<Whole, Measure> leaving = new HashMap<>();
    for (Map.Entry<Line, Total> own : totals.work(CallersOfHelpers::lineOf).entrySet()) {
      Line line = own.getKey();
      Whole whole = Whole.of(line, own.getValue());
      Total there = wanted.get(line);
      if (there != null && whole.equals(Whole.of(line, there))) {
        wanted.remove(line);
      } else {
        Line.Times times = profile.line(line);
        leaving.put(whole, times.onDevice);
        times.onDevice = new Measure();
        if (times.calls.count() == 0) {
          profile.lines.remove(line);
        }
      }
    }
    wanted.forEach(
        (line, work) -> {
          Measure series = leaving.get(Whole.of(line, work));
          profile.line(line).onDevice = series != null ? series : Measure.byStacks(work.ns());
        });
  }

  private static @Nullable Line lineOf(WorkKey work) {
    return work.site() == null || work.call() == null
        ? null
        : new Line(
            work.site(), ReportSpan.clip(work.call()), work.isLaunch() ? work.subject() : null);
  }
}
