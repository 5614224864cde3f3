package io.gpuspan.tools.report.figures;

import io.gpuspan.model.CallSite;
import org.jspecify.annotations.Nullable;

/** The application's line of Java that made a call. At least one of function and file is known. */
public record SourceLine(@Nullable String function, @Nullable String file, @Nullable Long line) {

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
