package io.gpuspan.exporter.drain;

import io.gpuspan.exporter.batch.BatchRouter;
import io.gpuspan.exporter.batch.ReadySpans;
import io.gpuspan.exporter.metrics.SpanLedger;
import io.gpuspan.exporter.otlp.Destination;
import io.gpuspan.model.Event;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that one destination of spans has to itself: a receiver, a file or a capture.
 *
 * @param router its own, so that it gets a summary of what it had no room for
 * @param profile null unless it is a file, as a capture is
 */
record SpanOutput(
    Destination destination,
    SpanLedger ledger,
    BatchRouter router,
    SpanQueue queue,
    @Nullable ProfileQueue profile) {

  void tend() {
    queue.tend();
    if (profile != null) {
      profile.start();
    }
  }

  /** Sends spans that belong to no batch, at once. Any thread may call it. */
  void send(List<Event> spans) {
    ledger.seen(spans.size());
    queue.report(new ReadySpans(spans));
  }

  /** Sends what is queued, with the summaries that are due, or all. */
  void flush(long now, boolean all) {
    router.flush(now, all);
    queue.flush();
  }

  /** Writes what a file has beside its spans, once those are closed. */
  void closeFile(long deadline) {
    if (profile != null) {
      profile.close(deadline);
    }
  }
}
