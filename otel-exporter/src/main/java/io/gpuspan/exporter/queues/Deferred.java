package io.gpuspan.exporter.queues;

import io.gpuspan.exporter.batch.BatchDecoder;
import io.gpuspan.exporter.batch.PendingSpans;
import io.gpuspan.exporter.batch.ReadySpans;
import io.gpuspan.model.Event;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A request that kept finding the receiver busy, and has gone to the back of the queue. If the
 * receiver then takes the next one at once, time and again, it is this request that it cannot take.
 */
final class Deferred implements PendingSpans {
  private static final int MOST_TIMES_OVERTAKEN = 3;

  private final ReadySpans spans;

  /** Guarded by the queue. */
  private int timesOvertaken;

  private int extraAttempts;

  /** {@code before} is what these spans were when they last came out of the queue. */
  Deferred(List<Event> spans, @Nullable Deferred before) {
    this.spans = new ReadySpans(List.copyOf(spans));
    timesOvertaken = before == null ? 0 : before.timesOvertaken;
  }

  /**
   * Whether it gets one more attempt before it gives way again. Their number grows, so that it is
   * not always out of step with a receiver that takes every fifth request.
   */
  boolean holdsOn() {
    return extraAttempts++ < timesOvertaken;
  }

  void overtake() {
    timesOvertaken++;
  }

  boolean isHopeless() {
    return timesOvertaken >= MOST_TIMES_OVERTAKEN;
  }

  @Override
  public int count() {
    return spans.count();
  }

  @Override
  public long bytes() {
    return spans.bytes();
  }

  @Override
  public List<Event> events(BatchDecoder decoder) {
    return spans.events(decoder);
  }
}
