package io.gpuspan.exporter.metrics;

import java.util.Locale;

/** Why a span was dropped, and what the user can do. record/loss.h has the native reasons. */
public enum Loss {
  RING_FULL("unfinished and unread work had used up the buffer; raise the buffer option"),
  THREAD_LIMIT("more than 32,768 threads were inside GPU calls at once"),
  HEAP_FULL("the Java heap was full"),
  SUMMARY_LIMIT("too many requests a second for each to get a summary; sample fewer of them"),
  NO_PARENT("the call above them was itself lost"),
  CALL_TOO_LARGE("one call made more spans than a trace can show; the rest is in a summary"),
  QUEUE_FULL("export fell behind; sample less or raise the buffer option"),
  EXPORT_FAILED("the destination did not take them"),
  UNFINISHED("their device work had not finished at exit, or when its memory was needed");

  final String label = name().toLowerCase(Locale.ROOT);
  final String explanation;

  Loss(String explanation) {
    this.explanation = explanation;
  }

  static String explain(String label) {
    for (Loss reason : values()) {
      if (reason.label.equals(label)) {
        return reason.explanation;
      }
    }
    return "see docs/troubleshooting.md";
  }
}
