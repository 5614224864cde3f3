package io.gpuspan.exporter.drain;

import io.gpuspan.exporter.batch.BatchDecoder;
import io.gpuspan.exporter.batch.PendingSpans;
import io.gpuspan.exporter.metrics.Loss;
import io.gpuspan.exporter.metrics.SpanLedger;
import io.gpuspan.exporter.otlp.Destination;
import io.gpuspan.exporter.otlp.ExportFailure;
import io.gpuspan.exporter.otlp.ProcessSpans;
import io.gpuspan.exporter.otlp.SpanRequest;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import io.gpuspan.model.Notices;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Exports spans to one destination, on threads of its own. The queue is bounded, so a slow or
 * absent destination costs spans and never holds up the drain thread.
 */
final class SpanQueue {
  /** A receiver that works gets one more request at a time for each such backlog. */
  private static final int SPANS_PER_SENDER = 30_000;

  private static final long[] RETRY_DELAYS_MS = {1000, 2000, 4000};

  private final Destination<ProcessSpans> destination;
  private final Attributes resource;
  private final Supplier<BatchDecoder> decoders;
  private final SpanLedger ledger;
  private final HeapBudget budget;

  // Guarded by this.
  private final List<Thread> senders = new ArrayList<>();
  private final ArrayDeque<PendingSpans> queue = new ArrayDeque<>();
  private long queuedBytes;
  private long urgentBytes;
  private long queuedSpans;
  private int spansInFlight;
  private boolean due;
  private boolean closing;
  private boolean abandoned;
  private boolean failing;
  private boolean working;

  SpanQueue(
      Destination<ProcessSpans> destination,
      Attributes resource,
      Supplier<BatchDecoder> decoders,
      SpanLedger ledger,
      HeapBudget budget) {
    this.destination = destination;
    this.resource = resource;
    this.decoders = decoders;
    this.ledger = ledger;
    this.budget = budget;
  }

  synchronized void start() {
    addSender(destination);
  }

  private void addSender(Destination<ProcessSpans> own) {
    Thread sender = Pipeline.daemon("gpuspan-export", () -> run(own, decoders.get()));
    senders.add(sender);
    sender.start();
  }

  /** Returns false, having counted the loss, if there is no room. */
  synchronized boolean offer(PendingSpans batch) {
    if (!hasRoomFor(batch)) {
      if (failing) {
        ledger.droppedQuietly(Loss.QUEUE_FULL, batch.count());
      } else if (budget.isSetByHeap()) {
        ledger.dropped(
            Loss.QUEUE_FULL,
            batch.count(),
            "export fell behind, and may use only an eighth of the heap; sample less or raise -Xmx");
      } else {
        ledger.dropped(Loss.QUEUE_FULL, batch.count());
      }
      return false;
    }
    queue.add(batch);
    queuedBytes += batch.bytes();
    urgentBytes += batch.isUrgent() ? batch.bytes() : 0;
    queuedSpans += batch.count();
    if (queuedSpans >= budget.requestSpans() / 2 || queuedBytes > budget.queueBytes() / 2) {
      flush();
    }
    if (working
        && senders.size() < budget.senders()
        && queuedSpans > (long) SPANS_PER_SENDER * senders.size()) {
      destination.parallel().ifPresent(this::addSender);
    }
    return true;
  }

  /**
   * Either kind is taken at any size while it holds under an eighth of the queue. So neither shuts
   * the other out, and nor does a little that is only waiting for the next flush.
   */
  private boolean hasRoomFor(PendingSpans batch) {
    long heldBack = budget.queueBytes() / 8;
    long roomAfter = budget.queueBytes() - queuedBytes - batch.bytes();
    return batch.isUrgent()
        ? urgentBytes < heldBack || roomAfter >= 0
        : queuedBytes - urgentBytes < heldBack || roomAfter >= heldBack;
  }

  synchronized void flush() {
    if (!due && !queue.isEmpty()) {
      due = true;
      notifyAll();
    }
  }

  /** Starts the last export, in which nothing is tried twice. */
  synchronized void close() {
    closing = true;
    notifyAll();
  }

  /** Waits for the last export until a deadline, and counts what is left as lost. */
  void awaitClosed(long deadline) throws InterruptedException {
    for (Thread sender : senders) { // no more are added once it is closed
      TimeUnit.NANOSECONDS.timedJoin(sender, deadline - System.nanoTime());
    }
    synchronized (this) {
      abandoned = true;
      long left = queuedSpans + spansInFlight;
      if (left > 0) {
        ledger.droppedQuietly(Loss.EXPORT_FAILED, left);
        announce("it had not finished at exit");
      }
    }
  }

  private void run(Destination<ProcessSpans> own, BatchDecoder decoder) {
    try {
      Iterator<Event> left = Collections.emptyIterator();
      SpanRequest request;
      do {
        request = new SpanRequest();
        while (!request.isFull() && request.spans() < budget.requestSpans()) {
          if (left.hasNext()) {
            request.add(resource, left.next());
            continue;
          }
          PendingSpans batch = take(request.spans() == 0);
          if (batch == null) {
            break;
          }
          left = decode(batch, decoder);
        }
      } while (request.spans() > 0 && export(own, request));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** If it is to wait, it returns null only when closed. */
  private synchronized @Nullable PendingSpans take(boolean wait) throws InterruptedException {
    while (wait && !closing && !due) {
      wait();
    }
    PendingSpans batch = abandoned ? null : queue.poll();
    due = !queue.isEmpty();
    if (batch != null) {
      queuedBytes -= batch.bytes();
      urgentBytes -= batch.isUrgent() ? batch.bytes() : 0;
      queuedSpans -= batch.count();
      spansInFlight += batch.count();
    }
    return batch;
  }

  private Iterator<Event> decode(PendingSpans batch, BatchDecoder decoder) {
    List<Event> events = batch.events(decoder);
    synchronized (this) {
      spansInFlight -= batch.count() - events.size();
    }
    return events.iterator();
  }

  /** Returns false if exporting is over. */
  private boolean export(Destination<ProcessSpans> own, SpanRequest request)
      throws InterruptedException {
    for (int attempt = 0; ; attempt++) {
      ExportFailure failure = own.export(request.processes());
      if (failure != null) {
        announce(failure.message());
      }
      synchronized (this) {
        failing = failure != null;
        working = !failing;
        if (abandoned || (failing && closing)) {
          return false;
        }
        if (failure == null || !failure.retryable() || attempt == RETRY_DELAYS_MS.length) {
          spansInFlight -= request.spans();
          ledger.exported(failing ? 0 : request.spans());
          ledger.droppedQuietly(Loss.EXPORT_FAILED, failing ? request.spans() : 0);
          return true;
        }
        pause(RETRY_DELAYS_MS[attempt]);
      }
    }
  }

  private synchronized void pause(long millis) throws InterruptedException {
    long until = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
    for (long left; !closing && (left = until - System.nanoTime()) > 0; ) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
  }

  private void announce(String cause) {
    Notices.once(
        destination.action(),
        "cannot "
            + destination.action()
            + ": "
            + cause
            + "; they are dropped until that is mended");
  }
}
