package io.gpuspan.tools.report.figures;

import io.gpuspan.model.CallSite;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The application's line of Java that made a call. At least one of function and file is known. */
public record SourceLine(@Nullable String function, @Nullable String file, @Nullable Long line) {

  /** A stall's stack is the JDK's own text, which may name a loader and a module first. */
  private static final Pattern FRAME =
      Pattern.compile(
          "^\\tat (?:[^(\\n]*/)?([^(/\\n]+)\\(([^:)\\n]*)(?::(\\d{1,9}))?\\)$", Pattern.MULTILINE);

  /** Returns the frames of a stack trace, innermost first. Each has its function. */
  public static Stream<SourceLine> inStack(String text) {
    return FRAME
        .matcher(text)
        .results()
        .map(
            at ->
                new SourceLine(
                    at.group(1),
                    at.group(2).equals("Unknown Source") ? null : at.group(2),
                    at.group(3) == null ? null : Long.valueOf(at.group(3))));
  }

  public static SourceLine at(CallSite site) {
    return new SourceLine(
        site.function(), site.file(), site.line() > 0 ? Long.valueOf(site.line()) : null);
  }

  public static @Nullable SourceLine of(@Nullable CallSite site) {
    return site == null ? null : at(site);
  }

  /** Returns the short form for tables, such as {@code Scorer.java:41}. */
  public String location() {
    return (file != null ? file : function) + (line != null ? ":" + line : "");
  }

  /** Returns the form of a stack trace, which IDEs and terminals turn into a link. */
  public String frame() {
    return function != null && file != null ? function + "(" + location() + ")" : location();
  }
}
