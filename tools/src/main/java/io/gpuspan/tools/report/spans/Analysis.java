package io.gpuspan.tools.report.spans;

import io.gpuspan.model.Layer;
import java.util.Set;

/** A table or a detector: something that is shown the spans of the layers it asks for. */
public interface Analysis {
  Set<Layer> layers();

  /** Whether copies must know their kernel. They then come later than the spans around them. */
  default boolean needsFeeds() {
    return false;
  }

  void accept(ReportSpan span);
}
