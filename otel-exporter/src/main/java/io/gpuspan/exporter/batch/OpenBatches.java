package io.gpuspan.exporter.batch;

import io.gpuspan.exporter.metrics.Loss;
import io.gpuspan.exporter.metrics.SpanLedger;
import io.gpuspan.exporter.sampling.KernelFilter;
import io.gpuspan.hooks.record.LongMap;
import io.gpuspan.hooks.record.Records;
import io.gpuspan.model.Layer;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** Owns each batch from its first call until its last device record, then recycles it. */
final class OpenBatches {
  private static final int MAX_SPARES = 256;
  private static final int MAX_DEVICE_WORDS = 1 << 19;

  private final RecordList.Usage usage;
  private final KernelFilter filter;
  private final BatchSelector keeper;
  private final SpanLedger ledger;
  private final LongMap<Batch> byEnqueuingCall = new LongMap<>();
  private final ArrayDeque<Batch> spares = new ArrayDeque<>();

  // Finishing these at once would put the sampler and the export inside the loop over records,
  // which then takes the JIT compiler seconds.
  private final ArrayDeque<Batch> complete = new ArrayDeque<>();

  // The closed batches that wait for the device.
  private @Nullable Batch oldest;
  private @Nullable Batch newest;

  OpenBatches(
      RecordList.Usage usage, KernelFilter filter, BatchSelector keeper, SpanLedger ledger) {
    this.usage = usage;
    this.filter = filter;
    this.keeper = keeper;
    this.ledger = ledger;
  }

  Batch open(long[] words, int at, long wallOffset) {
    Batch batch = spares.isEmpty() ? new Batch(usage, filter) : spares.pop();
    batch.open(words, at, wallOffset);
    return batch;
  }

  void addCall(Batch batch, long[] words, int at) {
    batch.add(words, at);
    if (Records.pending(words, at) > 0) {
      byEnqueuingCall.put(Records.id(words, at), batch);
    }
  }

  /** Returns false if no batch holds the call that enqueued it. */
  boolean addDeviceRecord(long[] words, int at) {
    Batch batch = byEnqueuingCall.get(Records.parent(words, at));
    if (batch == null || batch.isComplete()) {
      return false;
    }
    if (batch.records.size > MAX_DEVICE_WORDS && Records.has(words, at, Records.MORE_FOLLOWS)) {
      ledger.dropped(Loss.CALL_TOO_LARGE, Records.spans(words, at));
      return true;
    }
    batch.add(words, at);
    if (batch.isComplete()) {
      unlink(batch);
      complete.add(batch);
    }
    return true;
  }

  /** Ends a batch's calls. It is complete as soon as its device work is. */
  void close(Batch batch) {
    batch.closed = true;
    if (batch.isComplete()) {
      complete.add(batch);
      return;
    }
    batch.older = newest;
    batch.newer = null;
    if (newest == null) {
      oldest = batch;
    } else {
      newest.newer = batch;
    }
    newest = batch;
  }

  void finishComplete() {
    for (Batch batch; (batch = complete.poll()) != null; ) {
      finish(batch);
    }
  }

  boolean awaitsDevice() {
    return oldest != null;
  }

  /** Exports the finished part of batches that began before a time, if they are to be kept. */
  void flushOverdue(long before) {
    finishComplete();
    for (Batch batch = oldest; batch != null; batch = batch.newer) {
      if (batch.start - before < 0) {
        keeper.offer(batch);
      }
    }
  }

  /** Frees the memory of a batch kept for reuse. Returns false if there is none. */
  boolean shedSpare() {
    finishComplete();
    return releaseSpare();
  }

  private boolean releaseSpare() {
    Batch spare = spares.pollLast();
    if (spare != null) {
      spare.records.release();
    }
    return spare != null;
  }

  /** Frees memory by giving up the longest wait for the device. Returns false if there is none. */
  boolean shedOldest() {
    if (oldest != null) {
      abandon(oldest);
    }
    return shedSpare();
  }

  /** Gives up on all device work, at exit. */
  void abandonAll() {
    finishComplete();
    long unfinished = 0;
    while (oldest != null) {
      unfinished += oldest.pending;
      abandon(oldest);
    }
    ledger.seen(unfinished);
    ledger.dropped(Loss.UNFINISHED, unfinished);
  }

  private void abandon(Batch batch) {
    unlink(batch);
    finish(batch);
  }

  private void finish(Batch batch) {
    keeper.finish(batch);
    RecordList records = batch.records;
    for (int at = 0; at < records.size; at = records.next(at)) {
      if (Records.layer(records.words, at) != Layer.DEVICE
          && Records.pending(records.words, at) > 0) {
        byEnqueuingCall.remove(Records.id(records.words, at));
      }
    }
    if (spares.size() == MAX_SPARES) {
      releaseSpare();
    }
    spares.push(batch);
  }

  private void unlink(Batch batch) {
    if (batch.older == null) {
      oldest = batch.newer;
    } else {
      batch.older.newer = batch.newer;
    }
    if (batch.newer == null) {
      newest = batch.older;
    } else {
      batch.newer.older = batch.older;
    }
    batch.older = null;
    batch.newer = null;
  }
}
