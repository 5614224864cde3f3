package io.gpuspan.tools.read.strace;

import io.gpuspan.tools.read.entry.Entry;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Turns the times that strace's {@code -t}, {@code -tt}, {@code -ttt} and {@code -r} print to ns.
 */
final class StraceClock {
  private static final long DAY_NS = TimeUnit.DAYS.toNanos(1);

  private Entry.Clock kind = Entry.Clock.NONE;
  private long now;

  Entry.Clock kind() {
    return kind;
  }

  /** Must see every line, since some forms count from the line before. */
  long read(@Nullable String time) {
    if (time == null) {
      return now;
    }
    if (time.charAt(2) == ':') {
      long minutes = 60 * Long.parseLong(time, 0, 2, 10) + Long.parseLong(time, 3, 5, 10);
      long ofDay = TimeUnit.MINUTES.toNanos(minutes) + StraceLine.nanoseconds(time.substring(6));
      // The day is whichever puts this line nearest to the last, so a log can pass midnight.
      long days =
          kind == Entry.Clock.MIDNIGHT ? Math.floorDiv(now - ofDay + DAY_NS / 2, DAY_NS) : 1;
      kind = Entry.Clock.MIDNIGHT;
      now = days * DAY_NS + ofDay;
    } else if (time.indexOf('.') == 10) {
      kind = Entry.Clock.EPOCH;
      now = StraceLine.nanoseconds(time);
    } else {
      kind = Entry.Clock.BOOT;
      now += StraceLine.nanoseconds(time);
    }
    return now;
  }
}
