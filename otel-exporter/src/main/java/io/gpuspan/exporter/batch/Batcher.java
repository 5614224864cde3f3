package io.gpuspan.exporter.batch;

import io.gpuspan.exporter.metrics.Loss;
import io.gpuspan.exporter.metrics.SpanLedger;
import io.gpuspan.exporter.sampling.KernelFilter;
import io.gpuspan.hooks.record.LongMap;
import io.gpuspan.hooks.record.RecordSource;
import io.gpuspan.hooks.record.Records;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Cuts each thread's calls into batches. A call is written when it returns, so it follows the calls
 * inside it; those wait in their lane until the outermost one says which trace they belong to.
 */
public final class Batcher {
  static final int MAX_BATCH_SPANS = 2000;
  static final int MAX_CALL_SPANS = 10_000;
  static final long MAX_BATCH_NS = 10_000_000_000L;
  static final long IDLE_NS = 1_000_000_000L;
  static final long DOWNLOAD_GRACE_NS = 100_000_000L;
  private static final long LOST_CALL_NS = 600_000_000_000L;

  /** What a lane and its batch cost beside their records. */
  private static final int LANE_WORDS = 64;

  // The traits of a call.
  private static final int WAITS = 1;
  private static final int LAUNCHES = 2;
  private static final int DOWNLOADS = 4;

  /** One thread. */
  private static final class Lane {
    final long id;
    final RecordList inner;
    @Nullable Batch batch;
    long lastActive;

    /** The highest id among the inner calls that enqueued work. A thread's ids count up. */
    long lastEnqueuer;

    boolean launched;
    boolean downloaded;

    /** The batch has been waited for, and is open only to the download of its results. */
    boolean awaitsDownload;

    Lane(long id, RecordList.Usage usage) {
      this.id = id;
      this.inner = new RecordList(usage);
    }
  }

  private final RecordList.Usage usage = new RecordList.Usage();
  private final LongMap<Lane> lanes = new LongMap<>();
  private final OpenBatches batches;
  private final RecordSource source;
  private final SpanLedger ledger;
  private final WallClock clock;
  private final long limitWords;

  public Batcher(
      RecordSource source,
      KernelFilter filter,
      BatchSelector keeper,
      SpanLedger ledger,
      WallClock clock,
      long limitWords) {
    this.batches = new OpenBatches(usage, filter, keeper, ledger);
    this.source = source;
    this.ledger = ledger;
    this.clock = clock;
    this.limitWords = limitWords;
  }

  public void accept(long[] words, int at) {
    boolean onDevice = Records.layer(words, at) == Layer.DEVICE;
    if (!onDevice || !batches.addDeviceRecord(words, at)) {
      Lane lane = lane(Records.lane(words, at));
      lane.lastActive = Records.written(words, at);
      if (!onDevice && Records.parent(words, at) == 0) {
        outermostCall(lane, words, at);
      } else if (hasRoom(lane, words, at)) {
        lane.inner.add(words, at);
        if (!onDevice && Records.pending(words, at) > 0) {
          lane.lastEnqueuer = Math.max(lane.lastEnqueuer, Records.id(words, at));
        }
      } else {
        ledger.dropped(Loss.CALL_TOO_LARGE, Records.spans(words, at));
      }
    }
  }

  /** Hands on complete batches, and gets back within the limit. Call it after each few records. */
  public void settle() {
    batches.finishComplete();
    if (usage.words > limitWords) {
      shed();
    }
  }

  /** A full lane still takes the device work of the calls that it holds: their batch awaits it. */
  private boolean hasRoom(Lane lane, long[] words, int at) {
    return (lane.inner.spans < MAX_CALL_SPANS && lane.inner.size < limitWords / 4)
        || (Records.layer(words, at) == Layer.DEVICE
            && Records.parent(words, at) <= lane.lastEnqueuer
            && !Records.has(words, at, Records.MORE_FOLLOWS));
  }

  private Lane lane(long id) {
    Lane lane = lanes.get(id);
    if (lane == null) {
      lane = new Lane(id, usage);
      lanes.put(id, lane);
      usage.words += LANE_WORDS;
    }
    return lane;
  }

  private void outermostCall(Lane lane, long[] words, int at) {
    int traits = traits(words, at);
    RecordList inner = lane.inner;
    for (int i = 0; i < inner.size; i = inner.next(i)) {
      traits |= traits(inner.words, i);
    }
    boolean launches = (traits & LAUNCHES) != 0;
    boolean downloads = (traits & DOWNLOADS) != 0;

    Batch batch = lane.batch;
    if (batch != null
        && (!batch.sharesParentWith(words, at)
            || (lane.awaitsDownload && (launches || !downloads))
            || Records.start(words, at) - batch.start > MAX_BATCH_NS)) {
      closeBatch(lane);
      batch = null;
    }
    if (batch == null) {
      batch = batches.open(words, at, clock.offset());
      lane.batch = batch;
    }
    batches.addCall(batch, words, at);
    moveInnerRecords(lane, batch, Records.start(words, at));

    lane.launched |= launches;
    lane.downloaded |= downloads;
    boolean waited = (traits & WAITS) != 0 && !lane.awaitsDownload;
    if (batch.spans() >= MAX_BATCH_SPANS || (waited && (lane.downloaded || !lane.launched))) {
      closeBatch(lane);
    } else if (waited) {
      lane.awaitsDownload = true;
    }
  }

  private int traits(long[] words, int at) {
    Layer layer = Records.layer(words, at);
    if (layer == Layer.DEVICE) {
      return 0;
    }
    int traits = Records.has(words, at, Records.SYNCHRONISES) ? WAITS : 0;
    Operation operation = Records.operation(words, at);
    if (operation == Operation.LAUNCH) {
      return traits | LAUNCHES;
    }
    if (operation != Operation.COPY) {
      return traits;
    }
    // A java record has no direction, but of copies only downloads synchronise.
    boolean download =
        layer == Layer.JAVA
            ? traits == WAITS
            : "device_to_host"
                .equals(source.text(Records.stringField(words, at, Records.COPY_DIRECTION)));
    return download ? traits | DOWNLOADS : traits;
  }

  /** Records from before {@code since} belong to an earlier call, whose own record was lost. */
  private void moveInnerRecords(Lane lane, Batch batch, long since) {
    RecordList inner = lane.inner;
    long[] words = inner.words;
    int orphans = 0;
    boolean deviceRecords = false;
    for (int at = 0; at < inner.size; at = inner.next(at)) {
      if (Records.layer(words, at) == Layer.DEVICE) {
        deviceRecords = true;
      } else if (Records.start(words, at) - since >= 0) {
        batches.addCall(batch, words, at);
      } else {
        orphans += Records.spans(words, at);
      }
    }
    for (int at = 0; deviceRecords && at < inner.size; at = inner.next(at)) {
      if (Records.layer(words, at) == Layer.DEVICE && !batches.addDeviceRecord(words, at)) {
        orphans += Records.spans(words, at);
      }
    }
    inner.clear();
    ledger.dropped(Loss.NO_PARENT, orphans);
  }

  private void closeBatch(Lane lane) {
    if (lane.batch != null) {
      batches.close(lane.batch);
    }
    lane.batch = null;
    lane.launched = lane.downloaded = lane.awaitsDownload = false;
  }

  /** Ends the batches of threads that have gone quiet, and exports what is overdue. */
  public void flush(long now, long flushNs) {
    for (Lane lane : lanes.values()) {
      long idle = now - lane.lastActive;
      Batch batch = lane.batch;
      if (batch != null
          && (now - batch.start > MAX_BATCH_NS
              || (idle > (lane.awaitsDownload ? DOWNLOAD_GRACE_NS : IDLE_NS)
                  && !source.isBusy(lane.id)))) {
        closeBatch(lane);
      }
      if (lane.batch == null && idle > (lane.inner.size == 0 ? IDLE_NS : LOST_CALL_NS)) {
        retire(lane);
      }
    }
    batches.flushOverdue(now - flushNs);
  }

  /** Ends every thread's batch, at exit. Device records are still taken afterwards. */
  public void closeAll() {
    lanes.values().forEach(this::closeBatch);
  }

  public boolean awaitsDevice() {
    return batches.awaitsDevice();
  }

  /** Hands on all that is left, at exit. */
  public void finish() {
    lanes.values().forEach(this::retire);
    batches.abandonAll();
  }

  /** Forgets a lane. Calls inside one that has not returned get a batch of their own. */
  private void retire(Lane lane) {
    closeBatch(lane);
    RecordList inner = lane.inner;
    int first = 0;
    while (first < inner.size && Records.layer(inner.words, first) == Layer.DEVICE) {
      first = inner.next(first);
    }
    if (first < inner.size) {
      Batch batch = batches.open(inner.words, first, clock.offset());
      batch.adoptsOrphans = true;
      moveInnerRecords(lane, batch, batch.start - LOST_CALL_NS);
      batches.close(batch);
    } else {
      ledger.dropped(Loss.NO_PARENT, inner.spans);
    }
    inner.release();
    lanes.remove(lane.id);
    usage.words -= LANE_WORDS;
  }

  /** Gets well below the limit, giving up first what loses nothing. */
  private void shed() {
    long target = limitWords * 3 / 4;
    List<Lane> quietFirst = lanes.values();
    quietFirst.sort(Comparator.comparingLong(lane -> lane.lastActive));
    while (usage.words > target && batches.shedSpare()) {}
    for (Lane lane : quietFirst) {
      if (usage.words > target && lane.inner.size == 0) {
        retire(lane);
        batches.shedSpare();
      }
    }
    while (usage.words > target && batches.shedOldest()) {}
    for (Lane lane : quietFirst) {
      if (usage.words > target && lane.inner.size > 0) {
        ledger.dropped(Loss.BUFFER_FULL, lane.inner.spans);
        lane.inner.clear();
        retire(lane);
      }
    }
  }
}
