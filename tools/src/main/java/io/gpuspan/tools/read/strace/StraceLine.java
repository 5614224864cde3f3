package io.gpuspan.tools.read.strace;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The parts of one line of strace.
 *
 * @param tid 0 without {@code -f}
 * @param time as printed, or null
 * @param name the system call, {@code +++} for an exit or {@code ---} for a signal
 * @param result null if the call is unfinished
 * @param durationNs from {@code -T}, or -1
 */
record StraceLine(
    long tid,
    @Nullable String time,
    String name,
    boolean resumed,
    String arguments,
    @Nullable String result,
    @Nullable String errno,
    long durationNs) {

  private static final String THREAD =
      "(?:\\[pid +(\\d{1,9})(?:<[^>]*>)?]|(\\d{1,9})(?:<[^>]*>)?)\\s+";
  private static final String CALL =
      "(?:(\\d\\d:\\d\\d:\\d\\d(?:\\.\\d{1,9})?|\\d{1,10}\\.\\d{3,9})\\s+)?"
          + "(?:\\(\\+[ \\d.]+\\) )?(?:\\[[ \\p{XDigit}?]+] ){0,2}"
          + "(?:([a-z_][a-z_0-9]*)\\(|<\\.\\.\\. (\\w+) resumed> ?|(\\+\\+\\+|---) (?=exited|killed|superseded|SIG|stopped))";
  private static final Pattern START = Pattern.compile("(?:" + THREAD + ")?" + CALL);
  private static final Pattern START_WITH_THREAD = Pattern.compile(THREAD + CALL);
  private static final Pattern RESULT = Pattern.compile("(-?\\d+|\\?)\\S*(?: (E[A-Z0-9_]+))?");
  private static final Pattern DURATION = Pattern.compile(" <(\\d{1,9}\\.\\d{1,9})>$");

  static @Nullable StraceLine parse(String text) {
    Matcher start = START.matcher(text);
    if (!start.lookingAt()) {
      return null;
    }
    String thread = start.group(1) != null ? start.group(1) : start.group(2);
    long tid = thread == null ? 0 : Long.parseLong(thread);
    boolean resumed = start.group(5) != null;
    String name = start.group(resumed ? 5 : start.group(4) != null ? 4 : 6);
    String rest = text.substring(start.end());
    int equals = rest.lastIndexOf(" = ");
    String arguments = equals < 0 ? "" : rest.substring(0, equals).stripTrailing();
    Matcher result = RESULT.matcher(rest);
    if (!arguments.endsWith(")") || !result.region(equals + 3, rest.length()).lookingAt()) {
      return new StraceLine(tid, start.group(3), name, resumed, rest, null, null, -1);
    }
    Matcher duration = DURATION.matcher(rest).region(equals, rest.length());
    return new StraceLine(
        tid,
        start.group(3),
        name,
        resumed,
        arguments,
        result.group(1),
        result.group(1).equals("-1") ? result.group(2) : null,
        duration.find() ? nanoseconds(duration.group(1)) : -1);
  }

  static long nanoseconds(String seconds) {
    return new BigDecimal(seconds).movePointRight(9).longValue();
  }

  /** Splits text whose line breaks became spaces. An ordinary line comes back whole. */
  static List<String> unpaste(String text) {
    if (text.indexOf(" = ") == text.lastIndexOf(" = ") || !START.matcher(text).lookingAt()) {
      return List.of(text);
    }
    // With -f, a thread id starts each line. Without, only a result shows that a line has ended.
    boolean threads =
        Character.isDigit(text.charAt(0)) && START_WITH_THREAD.matcher(text).lookingAt();
    Matcher next = (threads ? START_WITH_THREAD : START).matcher(text);
    List<String> lines = new ArrayList<>();
    int start = 0;
    boolean quoted = false;
    boolean ended = false;
    for (int i = 1; i < text.length() - 1; i++) {
      char c = text.charAt(i);
      if (c == '\\') {
        i++;
      } else if (c == '"') {
        quoted = !quoted;
      } else if (c == ' ' && !quoted) {
        ended |= text.startsWith(" = ", i);
        char first = text.charAt(i + 1);
        boolean possible = threads || first == '[' || (ended && text.charAt(i - 1) != '=');
        if (possible && next.region(i + 1, text.length()).lookingAt()) {
          lines.add(text.substring(start, i).strip());
          start = i + 1;
          ended = next.group(6) != null;
          i = next.end() - 1;
        }
      }
    }
    lines.add(text.substring(start));
    return lines;
  }

  /** Joins this unfinished call with the line that resumes it. */
  StraceLine completedBy(StraceLine rest) {
    return new StraceLine(
        rest.tid,
        time,
        name,
        false,
        arguments + rest.arguments,
        rest.result,
        rest.errno,
        rest.durationNs);
  }
}
