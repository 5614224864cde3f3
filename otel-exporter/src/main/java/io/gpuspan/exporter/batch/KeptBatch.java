package io.gpuspan.exporter.batch;

import io.gpuspan.hooks.record.Labels;
import io.gpuspan.hooks.record.LongWork;
import io.gpuspan.hooks.record.Record;
import io.gpuspan.hooks.record.RecordSource.Pause;
import io.gpuspan.hooks.record.RecordedBatch;
import io.gpuspan.hooks.record.RecordedBatch.Word;
import io.gpuspan.hooks.record.Verdict;
import io.gpuspan.model.Event;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The part of a batch that is to be exported now. Its other records serve only as parents.
 *
 * @param wallOffset what to add to its times
 * @param sample the policy that it was decided by, if that is not the one in the resource
 * @param only the positions of the records, or null for all that are new
 * @param recordSpans how many spans those are
 * @param isFirst nothing of the batch has been exported before
 * @param blockers what its device work may have waited behind
 * @param excluded those of its kernels and its blockers' that the options leave out
 */
record KeptBatch(
    RecordedBatch batch,
    Labels labels,
    String traceState,
    long wallOffset,
    @Nullable String sample,
    @Nullable Set<Integer> only,
    int recordSpans,
    boolean isFirst,
    List<Pause> pauses,
    List<LongWork> blockers,
    Set<Integer> excluded)
    implements PendingSpans {

  boolean includes(Record record) {
    return only == null ? batch.isNew(record) : only.contains(record.position());
  }

  boolean excludes(int kernel) {
    return !excluded.isEmpty() && excluded.contains(kernel);
  }

  /** Whether it is the launch of an excluded kernel, or lies beneath one. */
  boolean excludes(RecordNode node) {
    RecordNode above = excluded.isEmpty() ? null : node;
    while (above != null && !excluded.contains(above.kernel())) {
      above = above.parent;
    }
    return above != null;
  }

  /** Whether the same destination gets the span of that work, so that a link leads somewhere. */
  boolean hasSpanOf(LongWork work) {
    return work.batch() != 0
        && !excludes(work.kernel())
        && (!work.isOnlyCaptured() || batch.verdict() == Verdict.CAPTURED);
  }

  boolean hasOwnSpan() {
    return isFirst && !batch.is(Word.SPAN);
  }

  /** Whether device work or a summary may yet hang from the batch's own span. */
  boolean moreFollows() {
    return !batch.is(Word.IS_LAST) || only != null || batch.is(Word.TOO_MANY);
  }

  @Override
  public int count() {
    return recordSpans + pauses.size() + (hasOwnSpan() ? 1 : 0);
  }

  @Override
  public long bytes() {
    return (long) batch.sizeInWords() * Long.BYTES + 128 + 100L * blockers.size();
  }

  @Override
  public List<Event> events(BatchDecoder decoder) {
    return decoder.decode(this);
  }
}
