package io.gpuspan.exporter.batch;

import io.gpuspan.exporter.metrics.GpuMetrics;
import io.gpuspan.exporter.metrics.Loss;
import io.gpuspan.exporter.metrics.SpanLedger;
import io.gpuspan.exporter.sampling.KernelFilter;
import io.gpuspan.exporter.sampling.Sampler;
import io.gpuspan.exporter.sampling.Verdict;
import io.gpuspan.hooks.record.Records;
import io.gpuspan.model.Layer;
import java.util.List;
import java.util.function.Predicate;

/** Puts batches to the sampler, and hands on the kept ones. */
public final class BatchSelector {
  private final Sampler sampler;
  private final KernelFilter filter;
  private final GcPauses pauses;
  private final GpuMetrics metrics;
  private final SpanLedger ledger;
  private final Predicate<KeptBatch> export;
  private long skipped;

  /** {@code export} accounts for what it is given, and returns whether it was taken. */
  public BatchSelector(
      Sampler sampler,
      KernelFilter filter,
      GcPauses pauses,
      GpuMetrics metrics,
      SpanLedger ledger,
      Predicate<KeptBatch> export) {
    this.sampler = sampler;
    this.filter = filter;
    this.pauses = pauses;
    this.metrics = metrics;
    this.ledger = ledger;
    this.export = export;
  }

  /** Hands on what is new in a closed batch, if the batch is kept. More may follow. */
  void offer(Batch batch) {
    if (batch.spans() == batch.handedOnSpans) {
      return;
    }
    batch.summarise();
    Verdict verdict = batch.verdict;
    if (verdict == null) {
      verdict = sampler.decide(batch);
    } else if (verdict == Verdict.SKIP) {
      verdict = sampler.reconsider(batch);
    }
    batch.verdict = verdict;
    if (verdict != Verdict.SKIP) {
      handOn(batch, verdict);
    }
  }

  /** The same for the last time. */
  void finish(Batch batch) {
    offer(batch);
    if (batch.verdict == Verdict.SKIP) {
      ledger.sampledOut(batch.spans());
      skipped++;
    }
  }

  private void handOn(Batch batch, Verdict verdict) {
    boolean first = batch.handedOnWords == 0;
    KeptBatch kept =
        first
            ? new KeptBatch(batch, verdict, skipped, pauses.overlapping(batch.start, batch.end()))
            : new KeptBatch(batch, verdict, 0, List.of());
    ledger.seen(kept.extraSpans);
    if (batch.refused) {
      // Without their parents these spans would make a broken trace.
      ledger.droppedQuietly(Loss.QUEUE_FULL, kept.spans);
    } else if (export.test(kept)) {
      skipped = first ? 0 : skipped;
      exemplify(kept);
    } else {
      batch.refused = true;
    }
    batch.handedOnWords = batch.records.size;
    batch.handedOnSpans = batch.spans();
  }

  private void exemplify(KeptBatch batch) {
    long[] words = batch.words;
    for (int at = batch.from; at < words.length; at += Records.length(words, at)) {
      if (Records.layer(words, at) == Layer.DEVICE) {
        int kernel = Records.kernel(words, at);
        if (kernel == 0 || filter.admits(kernel)) {
          long spanId = SpanIds.span(Records.id(words, at));
          long end = Records.end(words, at) + batch.wallOffset;
          metrics.exemplify(words, at, batch.traceId, spanId, end);
        }
      }
    }
  }
}
