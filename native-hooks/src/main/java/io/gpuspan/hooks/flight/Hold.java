package io.gpuspan.hooks.flight;

import io.gpuspan.model.CallSite;
import io.gpuspan.model.Operation;
import org.jspecify.annotations.Nullable;

/**
 * A user event that has not been set, and a call or command that it holds up: a {@code gs_hold}.
 *
 * @param madeAt no two events have the same
 * @param site the line that made the event
 * @param from unless it is 0, all that the queue got since then is held up too
 * @param polledSince from then until {@code polledAt}, the application kept asking about that work
 */
public record Hold(
    long madeAt,
    @Nullable CallSite site,
    long call,
    int queue,
    long from,
    long polledSince,
    long polledAt) {

  static final int BYTES = 64;
  static final int CAPACITY = 256;
  private static final int SEALED_WORDS = 5;

  /** Returns null if the item is free or damaged, or is the event's own. */
  static @Nullable Hold read(FlightFile file, int at) {
    long[] words = file.words(at, BYTES / 8);
    if (words[0] == 0 || words[1] == 0 || !FlightFile.isSealed(words, SEALED_WORDS)) {
      return null;
    }
    boolean isPolled = FlightFile.isTime(words[5]) && FlightFile.isTime(words[6]);
    return new Hold(
        words[0],
        file.texts.site((int) words[4]),
        words[1],
        (int) words[3],
        words[2],
        isPolled ? words[5] : 0,
        isPolled ? words[6] : 0);
  }

  /** A wait may be for an earlier command of the queue, so each that is held has its own item. */
  boolean holds(FlightEntry entry) {
    return entry.id() == call
        || (from != 0
            && entry.operation() != Operation.SYNC
            && entry.queue() == queue
            && entry.start() >= from);
  }
}
