package io.gpuspan.exporter.queues;

import io.gpuspan.exporter.batch.Parents;
import io.gpuspan.exporter.batch.PendingSpans;
import io.gpuspan.exporter.batch.WallClock;
import io.gpuspan.exporter.otlp.Destination;
import io.gpuspan.exporter.otlp.ExportFailure;
import io.gpuspan.exporter.otlp.RequestLog;
import io.gpuspan.exporter.settings.ProcessResource;
import io.gpuspan.exporter.worker.Headroom;
import io.gpuspan.exporter.worker.Worker;
import io.gpuspan.hooks.Pins;
import io.gpuspan.hooks.RequestSpans;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Notices;
import io.gpuspan.model.RequestRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongPredicate;
import java.util.function.Predicate;

/**
 * Gives a file the application's requests whose GPU work it has, and the numbers of all. Its thread
 * starts with the first request.
 */
public final class RequestWriter implements Worker.Job {
  private static final int RECORDS_IN_A_LINE = Math.min(1000, RequestSpans.LIMIT / 4);

  /** Each flush ends the rest. */
  private static final long REST_NS = 60_000_000_000L;

  private final Worker worker = new Worker("gpuspan-request", this);
  private final RequestQueue queue = new RequestQueue(RequestSpans.SHARED, RequestSpans.LIMIT);
  private final RequestCounter counter = new RequestCounter(RequestSpans.SHARED.tally);
  private final Destination file;
  private final Attributes resource;
  private final WallClock clock;
  private volatile boolean closing;

  private volatile LongPredicate window = time -> true;
  private boolean isTaker;

  private final AtomicLong added = new AtomicLong();

  /** The writing thread's own. They stay until the file has taken them. */
  private final List<RequestRecord> unwritten = new ArrayList<>();

  /** No other thread may use that destination. */
  public RequestWriter(Destination file, Attributes resource, WallClock clock) {
    this.file = file;
    this.resource = resource;
    this.clock = clock;
  }

  /** Has requests followed, until it is closed. Any later call does nothing. */
  public synchronized void start() {
    if (!isTaker && !closing) {
      counter.start();
      isTaker = true;
      RequestSpans.countTakers(1);
    }
  }

  /** For a file that has all the work that began at some times on the records' clock. */
  public void confineTo(LongPredicate window) {
    this.window = window;
    queue.takeUnsampled();
  }

  /** Whether the file has work of a request that is yet to end. */
  public boolean hasOpenRequest() {
    return queue.hasOpenRequest();
  }

  /** Counts no request that ends from now on, although it may yet be written. */
  public void stopCounting() {
    counter.stop();
  }

  private synchronized void stop() {
    stopCounting();
    closing = true;
    if (isTaker) {
      isTaker = false;
      RequestSpans.countTakers(-1);
    }
  }

  /** Returns the file's export of spans, with a look at those that it takes. */
  public Predicate<PendingSpans> watching(Predicate<PendingSpans> export) {
    return spans -> {
      boolean isTaken = export.test(spans);
      if (isTaken) {
        add(spans);
      }
      return isTaken;
    };
  }

  private void add(PendingSpans spans) {
    try {
      for (Parents.Parent parent : Parents.of(spans, clock)) {
        if (queue.add(parent, clock.now()) && added.incrementAndGet() % RECORDS_IN_A_LINE == 0) {
          flush();
        }
      }
    } catch (OutOfMemoryError e) { // the caller must still learn that the spans were taken
      queue.loseQuietly();
      added.incrementAndGet();
    }
  }

  /** Has the requests that have ended written, without waiting for that. */
  public void flush() {
    if (mayHaveRecords() && worker.start()) {
      worker.wake();
    }
  }

  /** Writes the last, by a time on the {@link ExitClock}. */
  public void close(long deadline) {
    stop();
    if (mayHaveRecords() && !worker.awaitEnd(deadline)) {
      Notices.once(file.action(), "cannot write the requests: it had not finished at exit");
    }
  }

  private boolean mayHaveRecords() {
    return added.get() > 0 || !RequestSpans.SHARED.tally.isEmpty();
  }

  @Override
  public long step() {
    boolean isLast = closing;
    if (!Pins.leaveRoom()) {
      return Pins.PAUSE_NS;
    }
    if (!file.hasBeenUsed()) {
      Headroom.require();
    }
    queue.moveTo(unwritten, RECORDS_IN_A_LINE, clock.now());
    counter.moveTo(unwritten, RECORDS_IN_A_LINE, clock.now());
    boolean isFull = unwritten.size() == RECORDS_IN_A_LINE;
    if (!unwritten.isEmpty() && write() && isFull) {
      return 0;
    }
    return isLast ? Worker.DONE : REST_NS;
  }

  private RequestRecord markIfPartial(RequestRecord record) {
    long start = record.timeNs() - clock.offset();
    return record instanceof RequestRecord.Ended request
            && !(window.test(start) && window.test(start + request.endNs() - request.startNs()))
        ? request.asPartial()
        : record;
  }

  private boolean write() {
    unwritten.replaceAll(this::markIfPartial);
    ExportFailure failure =
        file.export(new RequestLog(ProcessResource.current(resource), unwritten));
    if (failure == null) {
      unwritten.clear();
    } else {
      file.outages().tell(failure, closing);
    }
    return failure == null;
  }

  @Override
  public String purpose() {
    return "the writing of requests";
  }
}
