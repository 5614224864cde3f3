package io.gpuspan.tools.read.timeline;

import io.gpuspan.tools.read.entry.Entry;
import io.gpuspan.tools.read.entry.Profile;
import io.gpuspan.tools.sort.ExternalSorter;
import java.io.Closeable;
import java.io.IOException;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Collects the entries of all files, then plays them back in order, with dates. */
public final class Timeline implements Closeable {
  /** Between entries that have no times. Jaeger shows nothing finer. */
  private static final long STEP_NS = 1000;

  private final ExternalSorter<Entry> sorter = new ExternalSorter<>(new EntryCodec());
  private final ThreadRelay toSorter = new ThreadRelay();
  private final Periods periods = new Periods();
  private final Map<Entry.Clock, Period> periodsOfFile = new EnumMap<>(Entry.Clock.class);
  private long size;
  private long fingerprint;
  private long nextUntimed;

  private @Nullable Profile profile;
  private int profiles;
  private String file = "";

  // During the playback.
  private @Nullable Period run;
  private long played;

  public void nextFile(String name) {
    file = name;
    periodsOfFile.clear();
    profile = null;
  }

  /** Makes the entries that follow, up to the next file, a recording of their own. */
  public Profile beginProfile() {
    periodsOfFile.clear();
    profile = new Profile(++profiles, file);
    return profile;
  }

  public void add(Entry entry) throws IOException {
    if (entry.start < 0 || entry.end < entry.start || entry.end > Entry.LATEST_NS) {
      entry.moment(0);
      entry.clock = Entry.Clock.NONE;
    }
    if (entry.clock == Entry.Clock.NONE) {
      entry.end += nextUntimed - entry.start;
      entry.start = nextUntimed;
      nextUntimed = entry.end + STEP_NS;
    }
    Period period = periodsOfFile.get(entry.clock);
    if (period == null) {
      period = periods.begin(file, entry.clock, profile);
      periodsOfFile.put(entry.clock, period);
    }
    period.add(entry);
    entry.profile = period.profileNumber();
    fingerprint = 31 * fingerprint + entry.end + entry.pid + entry.name.hashCode();
    size++;
    toSorter.add(() -> sorter.add(entry), entry.roughSize());
  }

  /**
   * Dates the entries that have no date: they begin at {@code start}, or else when a Java call
   * among them says, or else end now.
   */
  public void play(@Nullable Instant start, ParentLinker linker, ReadListener listener)
      throws IOException {
    if (size == 0) {
      return;
    }
    periods.refuseRepeats();
    toSorter.flush();
    if (periods.date(start)) {
      listener.note("the log has no dates, so it is placed to end now; --start sets its start");
    }
    if (periods.hasLogsOfSeveralRuns()) {
      listener.note(
          "these logs' kernels ran at different times, and are added up; the compare command shows"
              + " what changed between two runs");
    }
    CounterRows counters = new CounterRows(linker::add);
    Iterator<Period> runs = periods.runs().iterator();
    sorter.drainTo(
        entry -> {
          shift(entry, runs, linker, counters);
          counters.add(entry);
          if (++played % 4096 == 0) {
            listener.progress("making spans", played, size);
          }
        });
    counters.flush();
    if (linker.lacksLaunchCalls()) {
      listener.note(
          "no kernel can be tied to its Java line; give rocprofv3 --hip-trace and --kernel-trace"
              + " too, and read all of its tables together");
    }
  }

  /** Dates an entry by its run, which may be a later one than that of the entry before. */
  private void shift(Entry entry, Iterator<Period> runs, ParentLinker linker, CounterRows counters)
      throws IOException {
    while (run == null
        || run.profileNumber() != entry.profile
        || run.clock != entry.clock
        || run.last < entry.start) {
      Period next = runs.next();
      if (run != null && run.profileNumber() != next.profileNumber()) {
        counters.flush();
      }
      run = next;
      counters.flushTimed();
      linker.nextRun(fingerprint + run.shift, run.profile);
    }
    entry.start += run.shift;
    entry.end += run.shift;
  }

  @Override
  public void close() throws IOException {
    try (sorter) {
      toSorter.close();
    }
  }
}
