package io.gpuspan.exporter.batch;

import io.gpuspan.model.Event;
import java.util.List;

/** Spans on their way to the export threads, in whatever form is smallest. They never change. */
public interface PendingSpans {
  int count();

  /** Returns about how much of the heap they hold. */
  long bytes();

  /** Whether they may use the room that a full queue holds back. */
  default boolean isUrgent() {
    return false;
  }

  /** Returns them with parents first. The decoder accounts for any that it leaves out. */
  List<Event> events(BatchDecoder decoder);
}
