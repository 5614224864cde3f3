package io.gpuspan.exporter.batch;

import io.gpuspan.model.TraceIds;
import java.util.concurrent.ThreadLocalRandom;

/** Derives span and trace ids from record ids, so that any thread can, at any time. */
final class SpanIds {
  private static final long SPAN_SALT = ThreadLocalRandom.current().nextLong();
  private static final long HIGH_SALT = ThreadLocalRandom.current().nextLong();
  private static final long LOW_SALT = ThreadLocalRandom.current().nextLong();

  private SpanIds() {}

  static long span(long record) {
    // The bit that no record id has keeps the result from being 0.
    return mix(record ^ (SPAN_SALT | Long.MIN_VALUE));
  }

  /** Returns the id of a span that has no record: the batch's own (0) or a pause within it. */
  static long extraSpan(long batch, long which) {
    return mix(random(batch) + which) | 1;
  }

  static String trace(long batch) {
    return TraceIds.of(mix(batch ^ HIGH_SALT), random(batch));
  }

  static long random(long batch) {
    return mix(batch ^ LOW_SALT);
  }

  /** The SplitMix64 finaliser, which is one to one. */
  private static long mix(long value) {
    long bits = (value ^ (value >>> 30)) * 0xBF58476D1CE4E5B9L;
    bits = (bits ^ (bits >>> 27)) * 0x94D049BB133111EBL;
    return bits ^ (bits >>> 31);
  }
}
