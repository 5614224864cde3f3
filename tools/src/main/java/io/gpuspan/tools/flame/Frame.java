package io.gpuspan.tools.flame;

import io.gpuspan.model.CallSite;
import io.gpuspan.model.Operation;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.totals.WorkKey;
import org.jspecify.annotations.Nullable;

/**
 * A line of a method, a range, or at the end of a stack the work on the device.
 *
 * @param line 0 if it is not known
 */
public record Frame(Kind kind, String name, @Nullable String file, long line) {
  /** The page has a colour for each. */
  public enum Kind {
    JAVA,
    RANGE,
    LAUNCH,
    COPY,
    OTHER
  }

  public Frame(Kind kind, String name) {
    this(kind, name, null, 0);
  }

  static Frame at(CallSite site) {
    return inJava(site.function(), site.file(), site.line());
  }

  static Frame inJava(String function, @Nullable String file, long line) {
    return new Frame(
        Kind.JAVA,
        ReportSpan.clip(function),
        file == null ? null : ReportSpan.clip(file),
        Math.max(0, line));
  }

  /** {@code subject} is a kernel, a copy's direction, or the name of other work. */
  static Frame ofWork(Operation operation, @Nullable String subject) {
    String name = WorkKey.subject(subject);
    return switch (operation) {
      case LAUNCH -> new Frame(Kind.LAUNCH, name);
      case COPY ->
          new Frame(
              Kind.COPY, name.equals("unknown") ? "copy" : "copy " + name.replace("_to_", "→"));
      default -> new Frame(Kind.OTHER, name);
    };
  }
}
