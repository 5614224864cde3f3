package io.gpuspan.exporter.batch;

import io.gpuspan.hooks.record.Records;
import java.util.Arrays;

/** Raw records, end to end in an array that is reused. */
final class RecordList {
  private static final int INITIAL_WORDS = 64;

  /** The words held by all lists, which the {@link Batcher} keeps within its limit. */
  static final class Usage {
    long words;
  }

  private final Usage usage;
  long[] words = new long[0];
  int size;
  int spans;

  RecordList(Usage usage) {
    this.usage = usage;
  }

  void add(long[] source, int at) {
    int length = Records.length(source, at);
    if (size + length > words.length) {
      int capacity = Math.max(INITIAL_WORDS, (size + length) * 3 / 2);
      usage.words += capacity - words.length;
      words = Arrays.copyOf(words, capacity);
    }
    System.arraycopy(source, at, words, size, length);
    size += length;
    spans += Records.spans(source, at);
  }

  /** Returns where the record after the one at {@code at} starts. */
  int next(int at) {
    return at + Records.length(words, at);
  }

  void clear() {
    size = 0;
    spans = 0;
  }

  /** Gives up the array. */
  void release() {
    clear();
    usage.words -= words.length;
    words = new long[0];
  }
}
