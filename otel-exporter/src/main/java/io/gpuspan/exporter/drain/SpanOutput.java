package io.gpuspan.exporter.drain;

import io.gpuspan.exporter.batch.BatchRouter;
import io.gpuspan.exporter.batch.ReadySpans;
import io.gpuspan.exporter.metrics.SpanLedger;
import io.gpuspan.exporter.otlp.Destination;
import io.gpuspan.exporter.queues.ProfileQueue;
import io.gpuspan.exporter.queues.RequestWriter;
import io.gpuspan.exporter.queues.SpanQueue;
import io.gpuspan.model.Event;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that one destination of spans has to itself: a receiver, a file or a capture.
 *
 * @param router its own, so that it gets a summary of what it had no room for
 * @param profile null unless it is a file, as a capture is
 * @param requests the same, since a receiver gets the application's spans from the application
 */
record SpanOutput(
    Destination destination,
    SpanLedger ledger,
    BatchRouter router,
    SpanQueue queue,
    @Nullable ProfileQueue profile,
    @Nullable RequestWriter requests) {

  void tend() {
    queue.tend();
    if (profile != null) {
      profile.start();
    }
    if (requests != null) {
      requests.start();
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
    if (requests != null) {
      requests.flush();
    }
  }

  /** Writes what a file has beside its spans, once those are closed. */
  void closeFile(long deadline) {
    if (requests != null) {
      requests.close(deadline);
    }
    if (profile != null) {
      profile.close(deadline);
    }
    destination.end();
  }
}
