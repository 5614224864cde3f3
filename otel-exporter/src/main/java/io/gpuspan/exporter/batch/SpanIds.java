package io.gpuspan.exporter.batch;

import io.gpuspan.hooks.record.Record;
import io.gpuspan.hooks.record.RecordedBatch;
import io.gpuspan.hooks.record.RecordedBatch.Word;
import io.gpuspan.model.TraceIds;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;

/** Derives span and trace ids from those of records, so that any thread can, at any time. */
final class SpanIds {
  private static final long SPAN_SALT = salt();
  private static final long HIGH_SALT = salt();
  private static final long LOW_SALT = salt();

  private SpanIds() {}

  static String trace(RecordedBatch batch) {
    long id = batch.get(Word.ID);
    return batch.is(Word.SPAN)
        ? TraceIds.of(batch.get(Word.TRACE_HIGH), batch.get(Word.TRACE_LOW))
        : TraceIds.of(mix(id ^ HIGH_SALT), mix(id ^ LOW_SALT));
  }

  /** Returns the span that a batch's outermost calls hang from: the application's, or its own. */
  static long root(RecordedBatch batch) {
    return batch.is(Word.SPAN) ? batch.get(Word.SPAN) : of(batch.get(Word.ID));
  }

  static long span(RecordedBatch batch, Record record) {
    return record.id() != 0 ? of(record.id()) : within(batch, record.position());
  }

  /** Returns the id of a span that has only a place in its batch, or a time, to go by. */
  static long within(RecordedBatch batch, long which) {
    return mix(of(batch.get(Word.ID)) + which) | 1;
  }

  private static long of(long id) {
    // The bit that no id has keeps the result from being 0.
    return mix(id ^ (SPAN_SALT | Long.MIN_VALUE));
  }

  /** The SplitMix64 finaliser, which is one to one. */
  private static long mix(long value) {
    long bits = (value ^ (value >>> 30)) * 0xBF58476D1CE4E5B9L;
    bits = (bits ^ (bits >>> 27)) * 0x94D049BB133111EBL;
    return bits ^ (bits >>> 31);
  }

  /** Each of the JDK's generators reads settings, once, that the application may yet change. */
  private static long salt() {
    try (DataInputStream random = new DataInputStream(new FileInputStream("/dev/urandom"))) {
      return random.readLong();
    } catch (IOException unavailable) {
      return mix(mix(System.nanoTime()) + System.currentTimeMillis()) + new Object().hashCode();
    }
  }
}
