package io.gpuspan.model;

import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What the {@code capture} command and a JVM say to each other, in lines. The command sends its
 * request, and later ends the window early by ending its own stream. The JVM sends {@link #BEGUN},
 * then the lines of the file, and last an {@link Outcome}.
 */
public final class CaptureProtocol {
  public static final long MAX_NS = 3_600_000_000_000L;

  /** How long after the window the JVM waits for the work and the requests that were in it. */
  public static final long GRACE_NS = 3_000_000_000L;

  public static final String BEGUN = "begun";

  /** In the resource of a capture's lines. */
  public static final AttributeKey<Boolean> IS_CAPTURE = AttributeKey.booleanKey("gpuspan.capture");

  /** A change to any line needs a new number here. */
  private static final String REQUEST = "capture/1 ";

  private static final String ENDED = "ended";

  private CaptureProtocol() {}

  /**
   * How a capture went.
   *
   * @param lengthNs of the window as it was
   * @param dropped spans, by reason
   */
  public record Outcome(boolean hasExited, long lengthNs, long spans, Map<String, Long> dropped) {
    public String line() {
      StringJoiner words = new StringJoiner(" ").add(ENDED).add(Boolean.toString(hasExited));
      words.add(Long.toString(lengthNs)).add(Long.toString(spans));
      dropped.forEach((reason, count) -> words.add(reason).add(count.toString()));
      return words.toString();
    }

    /** Returns null for any other line. */
    public static @Nullable Outcome parse(String line) {
      if (!line.matches(ENDED + " (true|false) \\d{1,18} \\d{1,18}( \\w+ \\d{1,18}){0,50}")) {
        return null;
      }
      String[] words = line.split(" ", -1);
      Map<String, Long> dropped = new TreeMap<>();
      for (int at = 4; at < words.length; at += 2) {
        dropped.put(words[at], Long.parseLong(words[at + 1]));
      }
      return new Outcome(
          Boolean.parseBoolean(words[1]),
          Long.parseLong(words[2]),
          Long.parseLong(words[3]),
          dropped);
    }
  }

  public static String request(long lengthNs) {
    return REQUEST + lengthNs;
  }

  /** Returns the length that a request asks for, or 0 if it is no valid one. */
  public static long lengthIn(String request) {
    boolean isValid = request.matches(REQUEST + "\\d{1,18}");
    long lengthNs = isValid ? Long.parseLong(request.substring(REQUEST.length())) : 0;
    return lengthNs <= MAX_NS ? lengthNs : 0;
  }
}
