package io.gpuspan.exporter.batch;

import io.gpuspan.exporter.metrics.Loss;
import io.gpuspan.exporter.metrics.SpanLedger;
import io.gpuspan.hooks.record.Budget;
import io.gpuspan.hooks.record.Labels;
import io.gpuspan.hooks.record.RateLimit;
import io.gpuspan.hooks.record.RecordedBatch;
import io.gpuspan.hooks.record.RecordedBatch.Totals;
import io.gpuspan.hooks.record.RecordedBatch.Word;
import io.gpuspan.model.Event;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Sums up GPU work that has no spans, in one span beneath the span that it belongs to. */
final class Summaries {
  private static final int MAX_OPEN = 1000;

  /** A request's next batch comes within this, as a rule, and then shares the span. */
  private static final long GATHERING_NS = 250_000_000;

  private static final class Summary {
    final String traceId;
    final String traceState;
    final long parent;
    final long id;
    final Labels labels;
    final long wallOffset;
    final long openedAt;
    long start = Long.MAX_VALUE;
    long end = Long.MIN_VALUE;
    Totals totals = new Totals(0, 0, 0, 0, 0, 0);
    boolean isTimed = true;

    Summary(RecordedBatch batch, long parent, long wallOffset, long now) {
      traceId = SpanIds.trace(batch);
      traceState = SpanIds.traceState(batch);
      this.parent = parent;
      labels = batch.labels();
      id = SpanIds.within(batch, -1);
      this.wallOffset = wallOffset;
      openedAt = now;
    }
  }

  private final Map<Long, Summary> open = new LinkedHashMap<>();
  private final RateLimit limit = Budget.SUMMARY_SPANS.start();
  private final SpanLedger ledger;
  private final Predicate<PendingSpans> export;

  Summaries(SpanLedger ledger, Predicate<PendingSpans> export) {
    this.ledger = ledger;
    this.export = export;
  }

  /** Work outside any span is summed up only if it has labels, in a trace of its own. */
  void add(RecordedBatch batch, Totals totals, boolean hasSpans, long wallOffset, long now) {
    if (totals.isEmpty()) {
      return;
    }
    // Span ids need be unique only within their trace.
    long parent = hasSpans || batch.is(Word.SPAN) ? SpanIds.root(batch) : 0;
    Long key =
        parent + (batch.get(Word.TRACE_LOW) + (int) batch.get(Word.LABELS)) * 0x9E3779B97F4A7C15L;
    Summary summary = open.get(key);
    if (summary == null) {
      if (!limit.take(now, 1)) {
        ledger.seen(1);
        ledger.dropped(Loss.SUMMARY_LIMIT, 1);
        return;
      }
      if (open.size() == MAX_OPEN) {
        finish(now, MAX_OPEN / 2);
      }
      summary = new Summary(batch, parent, wallOffset, now);
      open.put(key, summary);
    }
    summary.start = Math.min(summary.start, batch.get(Word.START));
    summary.end = Math.max(summary.end, batch.get(Word.END));
    summary.totals = summary.totals.plus(totals);
    summary.isTimed &= !batch.is(Word.UNTIMED) && !batch.is(Word.PENDING);
  }

  /** Exports those that have had time to gather their request's work, or all. */
  void flush(long now, boolean all) {
    finish(now, all ? Integer.MAX_VALUE : 0);
  }

  private void finish(long now, int atLeast) {
    List<Event> spans = new ArrayList<>();
    for (Iterator<Summary> oldest = open.values().iterator(); oldest.hasNext(); oldest.remove()) {
      Summary summary = oldest.next();
      if (spans.size() >= atLeast && now - summary.openedAt < GATHERING_NS) {
        break;
      }
      spans.add(span(summary));
    }
    if (!spans.isEmpty()) {
      ledger.seen(spans.size());
      // A summary that is refused is counted, and nothing can stand in for it.
      boolean unused = export.test(new ReadySpans(spans));
    }
  }

  private static Event span(Summary summary) {
    Totals totals = summary.totals;
    boolean isTimed = summary.isTimed && totals.timed() > 0;
    return new Event(
        summary.traceId,
        summary.id,
        summary.parent,
        "GPU summary",
        Layer.BATCH,
        summary.start + summary.wallOffset,
        summary.end + summary.wallOffset,
        summary.labels.attributes().toBuilder()
            .put(Keys.LAYER, Layer.BATCH.label())
            .put(Keys.SUMMARY_LAUNCHES, totals.launches())
            .put(Keys.SUMMARY_COPIES, totals.copies())
            .put(Keys.SUMMARY_COPY_BYTES, totals.copyBytes())
            .put(Keys.SUMMARY_BLOCKED_NS, totals.blockedNs())
            .put(Keys.SUMMARY_DEVICE_NS, isTimed ? Long.valueOf(totals.deviceNs()) : null)
            .build(),
        null,
        summary.labels.links(),
        summary.traceState);
  }
}
