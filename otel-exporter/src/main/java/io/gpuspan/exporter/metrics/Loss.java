package io.gpuspan.exporter.metrics;

import java.util.Locale;

/** Why the Java side dropped a span. The native reasons are in record/loss.h. */
public enum Loss {
  NO_PARENT("the call above them was itself lost"),
  CALL_TOO_LARGE("one call made more spans than a trace can show"),
  BUFFER_FULL("too much unfinished work was waiting; raise the buffer option"),
  QUEUE_FULL("export fell behind; sample less or raise the buffer option"),
  EXPORT_FAILED("the destination did not take them"),
  UNFINISHED("their device work had not finished at exit");

  final String label = name().toLowerCase(Locale.ROOT);
  final String explanation;

  Loss(String explanation) {
    this.explanation = explanation;
  }
}
