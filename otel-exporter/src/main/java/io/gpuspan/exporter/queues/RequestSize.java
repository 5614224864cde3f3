package io.gpuspan.exporter.queues;

import io.gpuspan.exporter.otlp.ExportFailure;
import org.jspecify.annotations.Nullable;

/**
 * How many spans one sender puts into a request. A backlog makes larger requests than a destination
 * has seen before, and one that is too large for a proxy, a slow link or a volume would fail for
 * ever. So each failure halves the number, and each success raises it again.
 */
final class RequestSize {
  static final int LEAST = 50;

  private int most = Integer.MAX_VALUE;

  /** Returns how many of these it takes. */
  int spans(int available) {
    return Math.min(most, available);
  }

  /** Takes the result of a request. Returns whether to try a smaller one at once. */
  boolean adjust(int spans, @Nullable ExportFailure failure) {
    if (failure == null) {
      most = Math.max(most, spans + spans / 4);
      return false;
    }
    if (failure.retryable() || failure.mayBeTooLarge()) {
      most = spans > LEAST ? Math.max(LEAST, spans / 2) : most;
    }
    return failure.mayBeTooLarge() && spans > LEAST;
  }
}
