package io.gpuspan.tools.read.roctracer;

import io.gpuspan.model.Keys;
import io.gpuspan.tools.read.entry.CallEntries;
import io.gpuspan.tools.read.entry.DeviceEntries;
import io.gpuspan.tools.read.entry.Entry;
import io.gpuspan.tools.read.input.Format;
import io.gpuspan.tools.read.input.LogFile;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * roctracer's text, which {@code rocprof --hip-trace} and its like also write. The parts in
 * brackets depend on the release:
 *
 * <pre>
 * BEGIN:END PID:TID function(arguments) [= result] [kernel=NAME] [:CORRELATION]
 * BEGIN:END DEVICE:QUEUE name:CORRELATION[:PID]
 * BEGIN:END async-copy[N | :CORRELATION:PID | :CORRELATION PID]
 * TIME PID:TID KIND:ID:"message"
 * </pre>
 *
 * These logs run to gigabytes, so the common lines are taken apart without regular expressions.
 */
public final class RoctracerText implements Format {
  private static final Pattern RECORD =
      Pattern.compile("(?<!\\d)\\d{9,19}:\\d{9,19} (\\d+:\\d+ \\w|async-copy)");
  private static final Pattern STAMPS = Pattern.compile("(?<!\\d)\\d{9,19}:\\d{9,19}\\s");
  private static final Pattern ASYNC_COPY = Pattern.compile("async-copy(\\d*|:(\\d+)[: ](\\d+))");
  private static final Pattern ROCTX = Pattern.compile("([0-4]):(\\d+):\"(.*)\"");

  private static final int MAX_REMEMBERED = 2000;

  private record Work(long device, long queue, String name) {}

  private final LogFile file;
  private final Map<Work, Entry> seenWork = new HashMap<>();
  private final CallEntries functions = new CallEntries();
  private final RoctxRanges ranges;
  private String line = "";
  private int at;
  private long lastPid;

  public RoctracerText(LogFile file) {
    this.file = file;
    this.ranges = new RoctxRanges(file);
  }

  @Override
  public boolean read(String text) throws IOException {
    if (file.mayBeCutOff() && RECORD.matcher(text).results().limit(2).count() == 2) {
      throw file.refusal("several roctracer records share a line; the line breaks were lost");
    }
    if (readFrom(text, 0)) {
      return true;
    }
    // Program output that does not end its line has the next record right behind it.
    Matcher record = RECORD.matcher(text);
    return text.indexOf(':') > 0 && record.find() && readFrom(text, record.start());
  }

  @Override
  public int recordsMissedIn(String text) {
    return text.lastIndexOf(':') >= 9 && STAMPS.matcher(text).find() ? 1 : 0;
  }

  private boolean readFrom(String text, int offset) throws IOException {
    line = text;
    at = offset;
    long begin = number();
    boolean interval = skip(':');
    long end = interval ? number() : 0;
    if (begin < 0 || end < 0 || !skipBlanks()) {
      return false;
    }
    try {
      if (interval && line.startsWith("async-copy", at)) {
        return asyncCopy(begin, end);
      }
      long major = number();
      long minor = skip(':') ? number() : -1;
      if (major < 0 || minor < 0 || !skipBlanks()) {
        return false;
      }
      if (!interval) {
        return roctx(begin, major, minor);
      }
      int colon = colonBeforeNumber(line.length());
      boolean activity = colon > at && line.charAt(colon - 1) != ' ';
      return activity
          ? activity(begin, end, major, minor, colon)
          : call(begin, end, major, minor, colon);
    } catch (NumberFormatException e) {
      return file.damaged();
    }
  }

  private boolean call(long begin, long end, long pid, long tid, int colon) throws IOException {
    int open = line.indexOf('(', at);
    if (open <= at) {
      return file.damaged();
    }
    Entry entry = functions.call(line.substring(at, open), null);
    // Old releases break off a line at a string argument, so only the last line must be complete.
    if (file.mayBeCutOff() && (entry.api == null || !balanced(open))) {
      return file.damaged();
    }
    entry.pid = pid;
    entry.tid = tid;
    int last = line.length();
    if (colon > open) {
      entry.correlation = Long.parseLong(line, colon + 1, last, 10);
      last = colon - 1;
    }
    RoctracerArguments.read(line.substring(open + 1, Math.max(last, open + 1)), entry);
    return add(entry, begin, end);
  }

  private boolean balanced(int open) {
    String rest = line.substring(open);
    return rest.chars().map(c -> c == '(' ? 1 : c == ')' ? -1 : 0).sum() == 0
        && !rest.endsWith("=")
        && !rest.endsWith(":");
  }

  private boolean activity(long begin, long end, long device, long queue, int lastColon)
      throws IOException {
    long last = Long.parseLong(line, lastColon + 1, line.length(), 10);
    int colon = colonBeforeNumber(lastColon);
    boolean withPid = colon > at;
    Entry entry = work(new Work(device, queue, line.substring(at, withPid ? colon : lastColon)));
    entry.correlation = withPid ? Long.parseLong(line, colon + 1, lastColon, 10) : last;
    entry.pid = withPid ? last : 0;
    return cutWithinPid(entry) ? file.damaged() : add(entry, begin, end);
  }

  private Entry work(Work work) {
    Entry first = seenWork.get(work);
    if (first == null) {
      first = DeviceEntries.named(work.name(), "hip");
      first.put(Keys.DEVICE_NAME, "GPU " + work.device());
      first.put(Keys.QUEUE_ID, work.queue());
      if (seenWork.size() < MAX_REMEMBERED && work.name().length() < MAX_REMEMBERED) {
        seenWork.put(work, first);
      }
    }
    return first.another();
  }

  private boolean asyncCopy(long begin, long end) throws IOException {
    Matcher copy = ASYNC_COPY.matcher(line).region(at, line.length());
    if (!copy.matches()) {
      return file.damaged();
    }
    Entry entry = DeviceEntries.copy(null, "hsa");
    if (copy.group(2) != null) {
      entry.correlation = Long.parseLong(copy.group(2));
      entry.pid = Long.parseLong(copy.group(3));
      return cutWithinPid(entry) ? file.damaged() : add(entry, begin, end);
    }
    entry.pid = lastPid; // This dialect has a log for each process, and numbers its copies.
    return add(entry, begin, end);
  }

  private boolean cutWithinPid(Entry entry) {
    return file.mayBeCutOff()
        && entry.pid != lastPid
        && (entry.pid == 0 || String.valueOf(lastPid).startsWith(String.valueOf(entry.pid)));
  }

  private boolean roctx(long time, long pid, long tid) throws IOException {
    Matcher roctx = ROCTX.matcher(line).region(at, line.length());
    if (!roctx.matches()) {
      return false;
    }
    var point = new RoctxRanges.Point(time, pid, tid, roctx.group(3), file.origin());
    switch (roctx.group(1)) {
      case "0" -> ranges.mark(point);
      case "1" -> ranges.push(point);
      case "2" -> ranges.pop(point);
      case "3" -> ranges.start(Long.parseLong(roctx.group(2)), point);
      default -> ranges.stop(Long.parseLong(roctx.group(2)), point);
    }
    return true;
  }

  private boolean add(Entry entry, long begin, long end) throws IOException {
    lastPid = entry.pid;
    file.add(entry, begin, end);
    return true;
  }

  @Override
  public void end() throws IOException {
    ranges.end();
  }

  /** Returns where the colon is if {@code :digits} ends at {@code end}, or else -1. */
  private int colonBeforeNumber(int end) {
    int first = end;
    while (first > at && isDigit(line.charAt(first - 1))) {
      first--;
    }
    return first < end && line.charAt(first - 1) == ':' ? first - 1 : -1;
  }

  /** Returns the number at the cursor, or something negative if there is none that fits. */
  private long number() {
    String text = line;
    int first = at;
    int end = first;
    long value = 0;
    for (; end < text.length() && isDigit(text.charAt(end)); end++) {
      value = 10 * value + text.charAt(end) - '0';
    }
    at = end;
    return end == first || end - first > 19 ? -1 : value;
  }

  private static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }

  private boolean skip(char c) {
    boolean found = at < line.length() && line.charAt(at) == c;
    at += found ? 1 : 0;
    return found;
  }

  private boolean skipBlanks() {
    int first = at;
    while (at < line.length() && line.charAt(at) <= ' ') {
      at++;
    }
    return at > first;
  }
}
