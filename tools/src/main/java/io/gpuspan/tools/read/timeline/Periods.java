package io.gpuspan.tools.read.timeline;

import io.gpuspan.tools.read.entry.Entry;
import io.gpuspan.tools.read.entry.Profile;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The periods of all files: which of them are of one run, and when each run took place. AMD's tools
 * count time from boot, so all files of a run move by the same amount, which keeps its gaps exact.
 */
final class Periods {
  /** Files further apart than this are not of one run, so each is dated by itself. */
  private static final long RUN_GAP_NS = TimeUnit.HOURS.toNanos(1);

  private final List<Period> periods = new ArrayList<>();

  Period begin(String file, Entry.Clock clock, @Nullable Profile profile) {
    Period period = new Period(file, clock, profile);
    periods.add(period);
    return period;
  }

  /** Returns the runs in the order in which their entries are sorted. */
  List<Period> runs() {
    return adjoining(
            periods, Comparator.comparingInt(Period::profileNumber).thenComparing(p -> p.clock))
        .stream()
        .map(Period::joined)
        .toList();
  }

  /** rocprofv3 can write one run in several formats, side by side. */
  void refuseRepeats() throws IOException {
    Map<Long, Period> byKernels = new HashMap<>();
    for (Period period : periods) {
      boolean tells = period.kernels > 0 && period.clock != Entry.Clock.NONE;
      Period same = tells ? byKernels.putIfAbsent(period.kernelTimes, period) : null;
      if (same != null && (same.profile != null || period.profile != null)) {
        throw new IOException(
            same.file + " and " + period.file + " hold the same kernels; give only one of them");
      }
    }
  }

  /** Some logs name no process, so only their times can tell. */
  boolean hasLogsOfSeveralRuns() {
    List<Period> logs =
        periods.stream()
            .filter(p -> p.kernels > 0 && p.profile == null && p.clock != Entry.Clock.NONE)
            .toList();
    return logs.stream().mapToLong(p -> p.first).max().orElse(0)
        > logs.stream().mapToLong(p -> p.last).min().orElse(0);
  }

  /** Gives each period its shift. Returns whether any had to be placed to end now. */
  boolean date(@Nullable Instant start) {
    List<Period> undated = new ArrayList<>();
    for (Period period : periods) {
      long epochNs = period.profile == null ? 0 : period.profile.epochNs;
      if (period.clock == Entry.Clock.BOOT && epochNs > 0 && epochNs < Entry.LATEST_NS) {
        period.shift = epochNs;
      } else if (period.clock != Entry.Clock.EPOCH) {
        undated.add(period);
      }
    }
    long now = Instant.EPOCH.until(Instant.now(), ChronoUnit.MILLIS) * 1_000_000;
    boolean endsNow = false;
    for (List<Period> parts : adjoining(undated, Comparator.comparing(p -> p.clock))) {
      Period run = Period.joined(parts);
      if (start != null) {
        run.shift = Instant.EPOCH.until(start, ChronoUnit.NANOS) - run.first;
      } else if (run.datedShift != Period.UNDATED) {
        run.shift = run.datedShift;
      } else {
        run.shift = now - run.last;
        endsNow = true;
      }
      parts.forEach(part -> part.shift = run.shift);
    }
    return endsNow;
  }

  /** Groups the periods that are of one kind, and near each other in time. */
  private static List<List<Period>> adjoining(List<Period> periods, Comparator<Period> kind) {
    List<List<Period>> groups = new ArrayList<>();
    List<Period> group = new ArrayList<>();
    long last = 0;
    for (Period period : periods.stream().sorted(kind.thenComparing(p -> p.first)).toList()) {
      if (group.isEmpty()
          || kind.compare(group.get(0), period) != 0
          || period.first - last >= RUN_GAP_NS) {
        group = new ArrayList<>();
        groups.add(group);
        last = 0;
      }
      group.add(period);
      last = Math.max(last, period.last);
    }
    return groups;
  }
}
