package io.gpuspan.hooks.fallback;

import io.gpuspan.hooks.record.Record;
import io.gpuspan.hooks.record.RecordedBatch;
import io.gpuspan.hooks.record.RecordedBatch.Word;
import io.gpuspan.hooks.record.Verdict;
import io.gpuspan.model.Operation;
import java.util.Arrays;

/** An open batch, built in the words that the native library would hand on. */
@SuppressWarnings("EnumOrdinal") // they are the positions and values of those words
final class JavaOnlyBatch {
  static final int RECORD_WORDS = Record.HEADER_WORDS + Record.JAVA_FIELDS;

  Verdict verdict = Verdict.LEFT_OUT;
  boolean launched;
  boolean launchedWanted;
  boolean launchedExcluded;
  boolean downloaded;
  boolean awaitsDownload;

  private long[] words = new long[RecordedBatch.HEADER_WORDS + 4 * RECORD_WORDS];
  private int length = RecordedBatch.HEADER_WORDS;

  long get(Word word) {
    return words[word.ordinal()];
  }

  void set(Word word, long value) {
    words[word.ordinal()] = value;
  }

  void increment(Word word) {
    words[word.ordinal()]++;
  }

  /** Counts a call in the totals of a summary. */
  void count(Operation operation, long blockedNs) {
    words[RecordedBatch.TOTALS] += operation == Operation.LAUNCH ? 1 : 0;
    words[RecordedBatch.TOTALS + 1] += operation == Operation.COPY ? 1 : 0;
    words[RecordedBatch.TOTALS + 3] += blockedNs;
  }

  void append(long... record) {
    words = length + record.length > words.length ? Arrays.copyOf(words, 2 * length) : words;
    System.arraycopy(record, 0, words, length, record.length);
    length += record.length;
  }

  int length() {
    return length;
  }

  RecordedBatch finish() {
    set(Word.VERDICT, verdict.ordinal());
    set(Word.IS_LAST, 1);
    return new RecordedBatch(
        Arrays.copyOf(words, verdict == Verdict.LEFT_OUT ? RecordedBatch.HEADER_WORDS : length));
  }
}
