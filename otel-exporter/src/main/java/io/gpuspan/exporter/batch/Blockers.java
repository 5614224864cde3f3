package io.gpuspan.exporter.batch;

import io.gpuspan.hooks.record.LongWork;
import io.gpuspan.hooks.record.Record;
import io.gpuspan.hooks.record.RecordSource;
import io.gpuspan.hooks.record.RecordedBatch;
import io.gpuspan.model.Layer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds what a piece of device work waited behind, among the work that ran meanwhile. */
final class Blockers {
  /** A shorter wait is the launch's own latency. */
  private static final long MIN_WAIT_NS = 5 * LongWork.LONG_WORK_NS;

  /** The work of one name, and its longest share of the wait. */
  private static final class Share {
    LongWork longest;
    long longestNs;
    long totalNs;

    Share(LongWork first) {
      longest = first;
    }
  }

  private Blockers() {}

  /** Returns the work that may matter to the batch's new device records. */
  static List<LongWork> around(RecordedBatch batch, RecordSource source) {
    long from = Long.MAX_VALUE;
    long until = 0;
    for (Record record : batch) {
      if (waited(record) && batch.isNew(record)) {
        from = Math.min(from, record.start() - record.field(Record.QUEUE_WAIT));
        until = Math.max(until, record.start());
      }
    }
    return until == 0 ? List.of() : source.longWorkWithin(from, until);
  }

  private static boolean waited(Record record) {
    return record.layer() == Layer.DEVICE && record.field(Record.QUEUE_WAIT) >= MIN_WAIT_NS;
  }

  /** Its own queue comes first: work in another may have run beside it without being in its way. */
  static @Nullable LongWork of(Record record, List<LongWork> around) {
    if (around.isEmpty() || !waited(record)) {
      return null;
    }
    LongWork inQueue = mostOfTheWait(record, around, true);
    return inQueue != null ? inQueue : mostOfTheWait(record, around, false);
  }

  /** Returns null unless the known work fills half of the wait, since the rest may be anything. */
  private static @Nullable LongWork mostOfTheWait(
      Record record, List<LongWork> around, boolean ownQueue) {
    long wait = record.field(Record.QUEUE_WAIT);
    long until = record.start();
    long queue = record.field(Record.QUEUE_ID);
    int device = record.stringField(Record.DEVICE_IDENTITY);
    Map<Integer, Share> shares = new HashMap<>();
    Share share = null;
    Share most = null;
    long filled = 0;
    for (LongWork work : around) {
      long overlap = Math.min(work.end(), until) - Math.max(work.start(), until - wait);
      if (overlap <= 0 || work.device() != device || (ownQueue && work.queue() != queue)) {
        continue;
      }
      if (share == null || share.longest.name() != work.name()) {
        share = shares.computeIfAbsent(work.name(), unused -> new Share(work));
      }
      filled += overlap;
      share.totalNs += overlap;
      if (overlap > share.longestNs) {
        share.longestNs = overlap;
        share.longest = work;
      }
      most = most == null || share.totalNs > most.totalNs ? share : most;
    }
    return most != null && filled >= wait / 2 ? most.longest : null;
  }
}
