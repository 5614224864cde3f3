package io.gpuspan.tools.read.run;

import io.gpuspan.model.EventSink;
import java.io.IOException;

/** A sink that takes all that the input holds. Any other sink gets the GPU spans alone. */
public interface RunSink extends EventSink, IntervalSink, RequestSink {
  /** It may come before or after the GPU spans beneath it, whatever resource was last announced. */
  void applicationSpan(ApplicationSpan span) throws IOException;

  void metric(MetricPoint point) throws IOException;

  /** Says, before anything else, that all outside a time is left out, and the metrics with it. */
  default void coversOnly(Window window) throws IOException {}

  /**
   * Says in a sentence that a file broke off or was mostly skipped, so that much may be missing.
   */
  default void readInPart(String note) throws IOException {}

  /** Says that only other tracers' records are still to come. */
  default void onlyRecordsFollow() throws IOException {}

  /** Whether each span of another tracer should have the attributes of its {@link Origin}. */
  default boolean wantsOrigins() {
    return false;
  }
}
