package io.gpuspan.exporter.otlp;

import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import java.util.List;

/** One process's part of a request: OTLP's {@code ResourceSpans}. */
public record ProcessSpans(Attributes resource, List<Event> spans) {
  /** The instrumentation scope of all spans and metrics. */
  public static final String SCOPE = "gpuspan";

  // As trace.proto numbers them. The flags say: sampled, and the parent is known not to be remote.
  static final int KIND_INTERNAL = 1;
  static final int STATUS_ERROR = 2;
  static final int FLAGS = 0x101;
}
