package io.gpuspan.exporter.batch;

import io.gpuspan.hooks.record.RecordedBatch;
import io.gpuspan.hooks.record.RecordedBatch.Word;
import io.gpuspan.model.Event;
import java.util.ArrayList;
import java.util.List;

/** Names the application's spans that GPU spans hang from, without decoding a batch. */
public final class Parents {
  /**
   * One of them.
   *
   * @param startNs when the work began, since the epoch
   * @param wallOffset what the work's spans have had added to the records' times
   */
  public record Parent(String traceId, long id, long startNs, long wallOffset) {}

  private Parents() {}

  /** A summary's parent may also be a span of the agent's own. */
  public static List<Parent> of(PendingSpans spans, WallClock clock) {
    List<Parent> parents = new ArrayList<>();
    if (spans instanceof KeptBatch kept && kept.batch().is(Word.SPAN)) {
      RecordedBatch batch = kept.batch();
      long startNs = batch.get(Word.START) + kept.wallOffset();
      parents.add(
          new Parent(SpanIds.trace(batch), batch.get(Word.SPAN), startNs, kept.wallOffset()));
    } else if (spans instanceof ReadySpans summaries) {
      for (Event summary : summaries.spans()) {
        if (summary.parent() != 0) {
          parents.add(
              new Parent(summary.traceId(), summary.parent(), summary.startNs(), clock.offset()));
        }
      }
    }
    return parents;
  }
}
