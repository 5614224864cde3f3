package io.gpuspan.tools.report.spans;

import io.gpuspan.model.profile.Interval;

/** A table or a detector. It is shown the spans that its class {@link Sees}, if any. */
public interface Analysis {
  default void accept(ReportSpan span) {}

  /** Takes a part of the profile, which may come before or after the spans of its time. */
  default void accept(ProcessKey process, Interval interval) {}
}
