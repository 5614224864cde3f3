package io.gpuspan.exporter.profile;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.gpuspan.exporter.incident.StackTraces;
import io.gpuspan.hooks.record.ProfileSource;
import io.gpuspan.hooks.record.RecordSource;
import io.gpuspan.hooks.record.Symbols;
import io.gpuspan.model.CallSite;
import io.gpuspan.model.profile.Interval;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;

/** Finds out what a thread is doing while it makes no GPU call. See profile/gaps.h. */
public final class GapWatch {
  private final RecordSource source;
  private final ProfileSource profile;
  private final long[] gap = new long[3];

  public GapWatch(RecordSource source, ProfileSource profile) {
    this.source = source;
    this.profile = profile;
  }

  public void look() {
    if (!profile.findGap(gap)) {
      return;
    }
    StackTraces stacks = new StackTraces(source);
    Thread thread = stacks.find(gap[1], gap[2]);
    try {
      boolean isBlocked = thread != null && isBlocked(gap[2]);
      CallSite line = thread == null ? null : stacks.lineOf(thread, "");
      if (line == null && isBlocked) {
        line = Interval.Sighting.BETWEEN_TASKS;
      }
      if (line != null) {
        profile.noteSighting(gap[0], Symbols.of(line), isBlocked);
      }
    } catch (IOException threadHasEnded) {
      // Its gap has no end, and will not count.
    }
  }

  /** Java calls a thread runnable although it waits for a socket or a disk. Linux does not. */
  private static boolean isBlocked(long osThread) throws IOException {
    try (InputStream in = new FileInputStream("/proc/self/task/" + osThread + "/stat")) {
      String stat = new String(in.readAllBytes(), ISO_8859_1);
      return !stat.startsWith(") R", stat.lastIndexOf(')'));
    }
  }
}
