package io.gpuspan.exporter.batch;

import io.gpuspan.hooks.record.EntryPoint;
import io.gpuspan.hooks.record.Record;
import io.gpuspan.hooks.record.RecordedBatch;
import io.gpuspan.hooks.record.RecordedBatch.Word;
import io.gpuspan.hooks.record.Symbols;
import io.gpuspan.hooks.record.TraceFate;
import io.gpuspan.hooks.record.Verdict;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import io.gpuspan.model.api.CallKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Builds the words of a batch as the core would. Each record begins after the one before. */
@SuppressWarnings("EnumOrdinal")
public final class MadeUpBatch {
  static final long TRACE = 0xabc;
  private static final AtomicLong IDS = new AtomicLong();

  private final long[] header = new long[RecordedBatch.HEADER_WORDS];
  private final List<Call> calls = new ArrayList<>();
  private final List<Call> deviceWork = new ArrayList<>();
  private int wordsSent;

  public MadeUpBatch(Verdict verdict) {
    set(Word.ID, IDS.incrementAndGet()).set(Word.START, get(Word.ID));
    verdict(verdict);
  }

  MadeUpBatch verdict(Verdict verdict) {
    return set(Word.VERDICT, verdict.ordinal());
  }

  /** A record, which can be changed until the batch is built. */
  public final class Call {
    private long[] words = new long[Record.HEADER_WORDS];

    private Call(Layer layer, Operation operation, Object name, long parent) {
      words[0] = layer.ordinal() | (layer == Layer.JAVA ? 0 : 1) << 8 | operation.ordinal() << 16;
      words[1] = Integer.toUnsignedLong(Symbols.of(name));
      words[3] = parent;
      words[4] = words[5] = IDS.incrementAndGet();
      words[2] = layer == Layer.DEVICE ? 0 : words[4];
      (layer == Layer.DEVICE ? deviceWork : calls).add(this);
      set(Word.SPANS, get(Word.SPANS) + 1).set(Word.END, words[5]);
    }

    Call api(String name, Operation operation) {
      return new Call(Layer.API, operation, name, words[2]);
    }

    public Call kernel(String name, long durationNs) {
      Call work = new Call(Layer.DEVICE, Operation.LAUNCH, name, words[2]).launches(name);
      work.words[5] += durationNs;
      return work;
    }

    Call failed(String type) {
      words[1] |= (long) Symbols.of(type) << 32;
      return this;
    }

    Call chatty() {
      words[0] |= Record.CHATTY << 24;
      set(Word.SPANS, get(Word.SPANS) - 1);
      return this;
    }

    Call during(long start, long end) {
      words[4] = start;
      words[5] = end;
      return this;
    }

    /** Adds the record that ends this range. */
    void ends(long end, boolean isPartial) {
      new Call(Layer.RANGE, Operation.OTHER, "", words[2]).chatty().during(words[4], end).words[1] =
          isPartial ? 1 : 0;
    }

    /** As if it had not returned. */
    void unrecorded() {
      calls.remove(this);
      set(Word.SPANS, get(Word.SPANS) - 1);
    }

    private Call launches(String kernel) {
      return append((long) Record.KERNEL_NAME << 56 | Integer.toUnsignedLong(Symbols.of(kernel)));
    }

    private Call append(long word) {
      words = Arrays.copyOf(words, words.length + 1);
      words[words.length - 1] = word;
      words[0] += 1L << 32;
      return this;
    }
  }

  MadeUpBatch under(long applicationSpan, TraceFate fate) {
    return set(Word.TRACE_LOW, TRACE)
        .set(Word.SPAN, applicationSpan)
        .set(Word.FATE, fate.ordinal());
  }

  Call java(String name, Operation operation) {
    EntryPoint entry = new EntryPoint("jocl", name, operation, CallKind.PLAIN, null);
    return new Call(Layer.JAVA, operation, entry, 0).append(0).append(1).append(0);
  }

  /** The name is one letter. */
  Call range(char name, long start) {
    Call range = new Call(Layer.RANGE, Operation.OTHER, "", 0).during(start, 0).append(name);
    range.words[0] += (2L << 48) - (1L << 32); // that word is its message, and no field
    return range;
  }

  /** Returns the api call, which has no device work yet. */
  public Call enqueue(String kernel) {
    header[RecordedBatch.TOTALS]++;
    return java("CL.launch", Operation.LAUNCH).api("launch", Operation.LAUNCH).launches(kernel);
  }

  MadeUpBatch launch(String kernel) {
    enqueue(kernel).kernel(kernel, 1);
    header[RecordedBatch.TOTALS + 4]++;
    header[RecordedBatch.TOTALS + 5]++;
    return this;
  }

  /** Adds launches past the limit of one call. */
  MadeUpBatch excess(int launches) {
    header[RecordedBatch.TOTALS + 6] += launches;
    return without(Word.TOO_MANY, launches);
  }

  /** Adds spans that have no record. */
  MadeUpBatch without(Word reason, int spans) {
    return set(reason, spans).set(Word.SPANS, get(Word.SPANS) + spans);
  }

  long get(Word word) {
    return header[word.ordinal()];
  }

  MadeUpBatch set(Word word, long value) {
    header[word.ordinal()] = value;
    return this;
  }

  public RecordedBatch build() {
    set(Word.SENT_WORDS, wordsSent);
    Stream<long[]> records =
        Stream.concat(calls.stream(), deviceWork.stream())
            .filter(call -> get(Word.VERDICT) != Verdict.LEFT_OUT.ordinal())
            .map(call -> call.words);
    long[] words =
        Stream.concat(Stream.of(header), records).flatMapToLong(Arrays::stream).toArray();
    wordsSent = words.length - header.length;
    return new RecordedBatch(words);
  }
}
