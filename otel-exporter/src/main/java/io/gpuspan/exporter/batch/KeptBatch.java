package io.gpuspan.exporter.batch;

import io.gpuspan.exporter.sampling.Verdict;
import java.util.Arrays;
import java.util.List;

/** An unchanging copy of a batch, on its way to the export threads. */
public final class KeptBatch {
  private static final int OVERHEAD_WORDS = 32;

  final long[] words;

  /** The records before this word were exported earlier, and serve only as parents now. */
  final int from;

  final long id;
  final String traceId;
  final long applicationSpan;
  final long wallOffset;
  final long start;
  final long end;
  final int firstKernel;
  final boolean adoptsOrphans;
  final boolean moreFollows;
  final Verdict verdict;
  final long skippedBefore;
  final List<GcPauses.Pause> pauses;

  /** Spans that have no record: the batch's own and the pauses. */
  final int extraSpans;

  /** All the spans that it adds, the extra ones included. */
  public final int spans;

  public KeptBatch(Batch batch, Verdict verdict, long skippedBefore, List<GcPauses.Pause> pauses) {
    words = Arrays.copyOf(batch.records.words, batch.records.size);
    from = batch.handedOnWords;
    id = batch.id;
    traceId = batch.traceId();
    applicationSpan = batch.applicationSpan();
    wallOffset = batch.wallOffset;
    start = batch.start;
    end = batch.end();
    firstKernel = batch.kernelCount() > 0 ? batch.kernel(0) : 0;
    adoptsOrphans = batch.adoptsOrphans;
    moreFollows = batch.pending > 0;
    this.verdict = verdict;
    this.skippedBefore = skippedBefore;
    this.pauses = pauses;
    extraSpans = pauses.size() + (hasOwnSpan() ? 1 : 0);
    spans = batch.spans() - batch.handedOnSpans + extraSpans;
  }

  boolean hasOwnSpan() {
    return from == 0 && applicationSpan == 0;
  }

  public long weightWords() {
    return (long) words.length + OVERHEAD_WORDS;
  }
}
