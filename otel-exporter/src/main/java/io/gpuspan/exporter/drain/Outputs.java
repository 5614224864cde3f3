package io.gpuspan.exporter.drain;

import io.gpuspan.exporter.batch.BatchDecoder;
import io.gpuspan.exporter.batch.BatchRouter;
import io.gpuspan.exporter.batch.PendingSpans;
import io.gpuspan.exporter.batch.ReadySpans;
import io.gpuspan.exporter.batch.WallClock;
import io.gpuspan.exporter.metrics.Exemplars;
import io.gpuspan.exporter.metrics.GpuMetrics;
import io.gpuspan.exporter.metrics.Loss;
import io.gpuspan.exporter.metrics.MetricSnapshot;
import io.gpuspan.exporter.metrics.RequesterTotals;
import io.gpuspan.exporter.metrics.SpanLedger;
import io.gpuspan.exporter.otlp.Destination;
import io.gpuspan.exporter.otlp.MetricRequest;
import io.gpuspan.exporter.profile.GapWatch;
import io.gpuspan.exporter.profile.IntervalReader;
import io.gpuspan.exporter.sampling.KernelFilter;
import io.gpuspan.hooks.flight.FlightFile;
import io.gpuspan.hooks.record.Accounts;
import io.gpuspan.hooks.record.ProfileSource;
import io.gpuspan.hooks.record.RecordSource;
import io.gpuspan.hooks.record.RecordedBatch;
import io.gpuspan.hooks.record.RecordedBatch.Word;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** All the destinations of spans and metrics, as the drain thread sees them. */
final class Outputs {
  /** The part of the time at exit that is left for the metrics, which count the last spans. */
  private static final long LAST_METRICS_NS = 1_000_000_000;

  /** The same for the profile, which counts the spans that were lost. */
  private static final long LAST_PROFILE_NS = 400_000_000;

  /** Null if there is nowhere to send metrics. */
  final @Nullable Exemplars exemplars;

  private final List<SpanQueue> spanQueues = new ArrayList<>();

  /** One for each queue, so that each destination gets a summary of what it had no room for. */
  private final List<BatchRouter> routers = new ArrayList<>();

  private final List<RequestWriter> requestWriters = new ArrayList<>();
  private final List<MetricQueue> metricQueues;
  private final List<SpanLedger> ledgers = new ArrayList<>();
  private final RequesterTotals requesters = new RequesterTotals();
  private final @Nullable Profiler profiler;
  private final @Nullable FlightFile flight;
  private final Attributes resource;
  private final RecordSource source;
  private final SpanLedger ledger;
  private final WallClock clock;
  private final long startEpochNs;

  /** Whether the batch that is being routed has reached the queue that the ledger follows. */
  private boolean reachedQueue;

  private long lostToFullHeap;

  Outputs(
      Settings settings,
      ResolvedSettings resolved,
      RecordSource source,
      SpanLedger ledger,
      WallClock clock) {
    this.source = source;
    this.ledger = ledger;
    this.clock = clock;
    flight = FlightFile.of(source);
    resource = resolved.resource();
    startEpochNs = clock.now();
    metricQueues =
        resolved.metricDestinations().stream()
            .map(to -> new MetricQueue(to, resolved.wantsDeltas()))
            .toList();
    boolean isScraped = resolved.isScraped();
    exemplars = metricQueues.isEmpty() && !isScraped ? null : new Exemplars();
    KernelFilter filter = new KernelFilter(settings.include(), settings.exclude(), source::text);
    List<Destination> destinations = resolved.spanDestinations();
    Profiler.Output file = null;
    for (Destination destination : destinations) {
      boolean first = spanQueues.isEmpty();
      SpanLedger own = first ? ledger : new SpanLedger();
      SpanQueue queue =
          new SpanQueue(
              destination,
              resource,
              () -> new BatchDecoder(source, settings.layers(), own),
              own,
              HeapBudget.of(settings.bufferBytes(), destinations.size()));
      spanQueues.add(queue);
      ledgers.add(own);
      routers.add(
          new BatchRouter(
              source,
              filter,
              clock,
              first ? exemplars : null,
              own,
              withRequests(
                  destination,
                  spans -> {
                    reachedQueue |= first;
                    return queue.offer(spans);
                  })));
      file =
          destination
              .forProfile()
              .map(to -> new Profiler.Output(to, resource, own, FlightFile.of(source)))
              .orElse(file);
    }
    profiler = profiler(settings, resolved, file);
    if (isScraped) {
      Scrapes.serve(this::scrape);
    }
  }

  /** A receiver gets the application's spans from the application. */
  private Predicate<PendingSpans> withRequests(Destination to, Predicate<PendingSpans> export) {
    Optional<RequestWriter> writer =
        to.forProfile().map(f -> new RequestWriter(f, resource, clock));
    writer.ifPresent(requestWriters::add);
    return writer.map(requests -> requests.watching(export)).orElse(export);
  }

  private @Nullable Profiler profiler(
      Settings settings, ResolvedSettings resolved, Profiler.@Nullable Output file) {
    ProfileSource profile = source.profile();
    if (profile == null || (file == null && exemplars == null)) {
      Accounts.areWanted = false;
      if (profile != null) {
        profile.stop();
      }
      return null;
    }
    return new Profiler(
        new IntervalReader(source, profile, settings.layers()),
        new GapWatch(source, profile),
        clock,
        profile.began(),
        resolved.profileIntervalNs(),
        file,
        exemplars == null ? null : requesters);
  }

  /** Starts the threads, or those that could not start before, and catches up on the counts. */
  void tend() {
    spanQueues.forEach(SpanQueue::tend);
    metricQueues.forEach(MetricQueue::start);
    requestWriters.forEach(RequestWriter::start);
    if (profiler != null) {
      profiler.start();
    }
    long lost = lostToFullHeap;
    if (lost > 0) {
      lostToFullHeap = 0;
      ledger.seen(lost);
      ledger.dropped(Loss.HEAP_FULL, lost);
    }
  }

  void route(RecordedBatch batch, long now) {
    reachedQueue = false;
    int routed = 0;
    try {
      for (; routed < routers.size(); routed++) {
        routers.get(routed).accept(batch, now);
      }
    } catch (OutOfMemoryError e) {
      // A queue counts what it is offered, and a batch that comes again is counted then.
      if (routed == 0 && !reachedQueue && batch.is(Word.IS_LAST)) {
        lostToFullHeap += batch.is(Word.SENT_WORDS) ? batch.newSpans() : batch.get(Word.SPANS);
      }
      throw e;
    }
    if (routers.isEmpty() && batch.is(Word.IS_LAST)) {
      ledger.seen(batch.get(Word.SPANS));
      ledger.sampledOut(batch.get(Word.SPANS));
    }
  }

  /** Sends spans that belong to no batch, at once. Any thread may call it. */
  void send(List<Event> spans) {
    for (int i = 0; i < spanQueues.size(); i++) {
      ledgers.get(i).seen(spans.size());
      spanQueues.get(i).report(new ReadySpans(spans));
    }
  }

  /** Sends what is queued, with the summaries that are due, or at exit all. */
  void flushSpans(long now, boolean all) {
    routers.forEach(router -> router.flush(now, all));
    spanQueues.forEach(SpanQueue::flush);
    requestWriters.forEach(RequestWriter::flush);
  }

  void exportMetrics(boolean last) {
    if (!metricQueues.isEmpty()) {
      MetricRequest data = presentMetrics();
      metricQueues.forEach(queue -> queue.offer(data, last));
    }
  }

  private MetricRequest scrape() {
    if (profiler != null) {
      profiler.cutNow();
    }
    return presentMetrics();
  }

  /** The flight recorder's reader serves one thread at a time. */
  private synchronized MetricRequest presentMetrics() {
    MetricSnapshot snapshot =
        new MetricSnapshot(readMetrics(), Objects.requireNonNull(exemplars), startEpochNs);
    snapshot.add(requesters);
    if (flight != null) {
      snapshot.add(flight, clock.recordTime());
    }
    return new MetricRequest(
        ProcessResource.current(resource), clock.now(), false, snapshot.with(ledger.totals()));
  }

  /** Exports the profile and the metrics as they are now, and the profile often from here on. */
  void hurry() {
    if (profiler != null) {
      profiler.hurry();
    }
    exportMetrics(false);
  }

  /** The source serves one reader at a time, and at exit there are two. */
  synchronized GpuMetrics readMetrics() {
    return new GpuMetrics(source);
  }

  /** Counts the spans that are not exported yet as lost. Any thread may call it. */
  void abandon() {
    spanQueues.forEach(SpanQueue::abandon);
  }

  void close(long deadline) {
    long profileDeadline = deadline - (metricQueues.isEmpty() ? 0 : LAST_METRICS_NS);
    long spanDeadline = profileDeadline - (profiler == null ? 0 : LAST_PROFILE_NS);
    spanQueues.forEach(queue -> queue.close(spanDeadline));
    metricQueues.forEach(queue -> queue.close(deadline));
    for (SpanQueue queue : spanQueues) {
      queue.awaitClosed(spanDeadline);
    }
    requestWriters.forEach(writer -> writer.close(profileDeadline));
    if (profiler != null) {
      profiler.close(profileDeadline);
    }
    exportMetrics(true);
    for (MetricQueue queue : metricQueues) {
      queue.awaitClosed(deadline);
    }
  }
}
