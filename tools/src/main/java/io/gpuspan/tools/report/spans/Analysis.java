package io.gpuspan.tools.report.spans;

/** A table or a detector. It is shown the spans that its class {@link Sees}, if any. */
public interface Analysis {
  default void accept(ReportSpan span) {}
}
