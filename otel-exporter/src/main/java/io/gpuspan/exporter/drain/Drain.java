package io.gpuspan.exporter.drain;

import io.gpuspan.exporter.batch.WallClock;
import io.gpuspan.exporter.incident.IncidentWatch;
import io.gpuspan.exporter.metrics.ExitSummary;
import io.gpuspan.exporter.metrics.SpanLedger;
import io.gpuspan.exporter.sampling.Sampler;
import io.gpuspan.exporter.settings.ResolvedSettings;
import io.gpuspan.exporter.settings.Settings;
import io.gpuspan.exporter.worker.Worker;
import io.gpuspan.hooks.Pins;
import io.gpuspan.hooks.flight.FlightFile;
import io.gpuspan.hooks.record.Core;
import io.gpuspan.hooks.record.RecordSource;
import io.gpuspan.hooks.record.RecordedBatch;
import io.gpuspan.model.Event;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The drain thread's work: it takes the wanted batches from the core, and sends them on. */
final class Drain {
  private static final long MIN_REST_NS = 5_000_000;
  private static final long MAX_REST_NS = 100_000_000;

  /** A capture keeps a burst of any size, which must not fill the buffer during a rest. */
  private static final long CAPTURE_REST_NS = 20_000_000;

  /** A runtime may report work as complete a little after the wait for it has returned. */
  private static final long LAST_DEVICE_WAIT_NS = 100_000_000;

  /** Once the JVM is shutting down, any of the application's hooks may halt it. */
  private static final long HURRIED_FLUSH_NS = 50_000_000;

  final SpanLedger ledger = new SpanLedger();

  private final Settings settings;
  private final Core core;
  private final RecordSource source;
  private final WallClock clock;
  private final Outputs outputs;
  private final Captures captures;
  private final OverviewWriter overview;
  private final @Nullable IncidentWatch incidents;
  private final @Nullable Worker watcher;
  private long flushNs;
  private final long metricIntervalNs;
  private long flushedAt;
  private long metricsExportedAt;
  private long restNs = MIN_REST_NS;
  private boolean collectedLast;

  private record Watching(IncidentWatch incidents) implements Worker.Job {
    @Override
    public long step() {
      return Pins.leaveLastRoom() ? incidents.look() : Pins.PAUSE_NS;
    }

    @Override
    public String purpose() {
      return "the watch for stalls and leaks";
    }
  }

  /** Starts nothing, so it can be tried again. */
  Drain(
      Settings settings,
      ResolvedSettings resolved,
      Sampler sampler,
      Core core,
      RecordSource source) {
    this.settings = settings;
    this.core = core;
    this.source = source;
    clock = new WallClock(core::now);
    flushNs = resolved.flushNs();
    metricIntervalNs = resolved.metricIntervalNs();
    flushedAt = metricsExportedAt = core.now();
    outputs = new Outputs(settings, resolved, sampler, source, ledger, clock);
    captures = new Captures(outputs, source, clock);
    overview = new OverviewWriter(sampler, outputs.spanOutputs);
    FlightFile flight = FlightFile.of(source);
    incidents =
        flight == null ? null : new IncidentWatch(source, flight, settings.layers(), this::send);
    watcher = incidents == null ? null : new Worker("gpuspan-watch", new Watching(incidents));
    if (outputs.exemplars == null && !settings.summary()) {
      source.timeOnlyWhatIsKept();
    }
  }

  /** Does one round of work, and returns how long to rest before the next. */
  long cycle() {
    tend();
    if (watcher != null) {
      watcher.start();
    }
    source.collect();
    if (!Pins.leaveRoom()) {
      return Pins.PAUSE_NS;
    }
    long now = core.now();
    long bytes = route(now, now - flushNs);
    if (now - flushedAt >= flushNs) {
      flushedAt = now;
      flushSpans(now, false);
    }
    captures.advance(now);
    overview.writeIfDue(now, captures.leftNs(now) > 0);
    if (now - metricsExportedAt >= metricIntervalNs) {
      metricsExportedAt = now;
      outputs.exportMetrics(false);
    }
    // Each wake-up takes a core from the application, so rest for as long as the buffer allows.
    restNs = bytes > settings.bufferBytes() / 64 ? restNs / 2 : restNs * 5 / 4;
    restNs = Math.max(MIN_REST_NS, Math.min(restNs, Math.min(flushNs, MAX_REST_NS)));
    long leftNs = captures.leftNs(core.now());
    return leftNs > 0 ? Math.min(Math.min(restNs, CAPTURE_REST_NS), leftNs) : restNs;
  }

  /** The captures come first, so that the profile is not stopped just as one wants it. */
  private void tend() {
    captures.tend(core.now());
    outputs.tend();
  }

  /** Exports all that has been recorded, and later work promptly. Tracing goes on. */
  void hurry() {
    flushNs = Math.min(flushNs, HURRIED_FLUSH_NS);
    tend();
    source.collect();
    long now = core.now();
    route(now, now);
    flushSpans(now, true);
    outputs.hurry();
  }

  /** Exports what is left, at exit. If a full heap cuts it short, it can be called again. */
  void finish(long deadline) {
    tend();
    if (!collectedLast) {
      long patience = System.nanoTime() + LAST_DEVICE_WAIT_NS;
      while (!source.windDown() && patience - System.nanoTime() > 0) {
        Thread.interrupted(); // a set flag would make this spin
        LockSupport.parkNanos(MIN_REST_NS);
      }
      source.collectLast();
      collectedLast = true;
    }
    long now = core.now();
    for (RecordedBatch batch; (batch = source.nextUnfinished()) != null; ) {
      route(batch, now);
    }
    route(now, now - flushNs);
    if (incidents != null) {
      incidents.finish();
    }
    outputs.flushSpans(now, true);
    captures.exit(now);
    outputs.close(deadline);
    captures.awaitEnd(deadline);
    overview.write(false);
  }

  /** Counts the spans that are not exported yet as lost. Any thread may call it. */
  void abandon() {
    outputs.abandon();
  }

  /** Returns the table of {@code summary=true}. Any thread may call it. */
  String summary() {
    return ExitSummary.of(outputs.readMetrics(), ledger.totals());
  }

  /** Returns about how much of the core's memory the batches had held. */
  private long route(long now, long overdue) {
    clock.adjust();
    long before = captures.overdue(overdue);
    long bytes = 0;
    for (RecordedBatch batch; Pins.leaveRoom() && (batch = source.next(before)) != null; ) {
      bytes += 2048 + (long) batch.sizeInWords() * Long.BYTES;
      route(batch, now);
    }
    outputs.countWhatNeverCame();
    return bytes;
  }

  private void route(RecordedBatch batch, long now) {
    try {
      outputs.route(batch, now);
    } finally {
      captures.accept(batch, now);
    }
  }

  private void flushSpans(long now, boolean all) {
    outputs.flushSpans(now, all);
    captures.flush(now, all);
  }

  private void send(List<Event> incident) {
    outputs.send(incident);
    captures.send(incident);
  }
}
