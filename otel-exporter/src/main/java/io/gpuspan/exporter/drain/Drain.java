package io.gpuspan.exporter.drain;

import io.gpuspan.exporter.batch.BatchSelector;
import io.gpuspan.exporter.batch.Batcher;
import io.gpuspan.exporter.batch.GcPauses;
import io.gpuspan.exporter.batch.WallClock;
import io.gpuspan.exporter.metrics.ExitSummary;
import io.gpuspan.exporter.metrics.GpuMetrics;
import io.gpuspan.exporter.metrics.SpanLedger;
import io.gpuspan.exporter.sampling.KernelFilter;
import io.gpuspan.exporter.sampling.Sampler;
import io.gpuspan.hooks.record.RecordSource;
import io.gpuspan.hooks.record.Records;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Notices;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ObjLongConsumer;

/** The drain thread's work: it moves records from the source through the rest of the pipeline. */
final class Drain {
  private static final int BUFFER_WORDS = 1 << 13;
  private static final long MIN_REST_NS = 5_000_000;
  private static final long MAX_REST_NS = 50_000_000;

  /** A cycle that drains more than this is followed by a shorter rest. */
  private static final int BUSY_WORDS = 1 << 16;

  /** A runtime may report work as complete a little after the wait for it has returned. */
  private static final long LAST_DEVICE_WAIT_NS = 100_000_000;

  final Sampler sampler;
  final SpanLedger ledger = new SpanLedger();

  private final Settings settings;
  private final RecordSource source;
  private final long[] words = new long[BUFFER_WORDS];
  private final WallClock clock = new WallClock();
  private final GcPauses pauses = new GcPauses();
  private final ObjLongConsumer<String> lostAtSource = ledger::lostAtSource;
  private final GpuMetrics metrics;
  private final Outputs outputs;
  private final Batcher batcher;
  private final long flushNs;
  private final long metricIntervalNs;
  private long flushedAt = System.nanoTime();
  private long metricsExportedAt = flushedAt;
  private long restNs = MIN_REST_NS;

  Drain(Settings settings, ResolvedSettings plan, RecordSource source) {
    this.settings = settings;
    this.source = source;
    flushNs = plan.flushNs();
    metricIntervalNs = plan.metricIntervalNs();
    sampler = new Sampler(plan.sample(), plan.slowNs());
    metrics = new GpuMetrics(source::text, settings.layers().contains(Layer.DEVICE));
    outputs = new Outputs(settings, plan, source, metrics, ledger, clock);
    KernelFilter filter = new KernelFilter(settings.include(), settings.exclude(), source::text);
    BatchSelector keeper =
        new BatchSelector(sampler, filter, pauses, metrics, ledger, outputs::export);
    batcher = new Batcher(source, filter, keeper, ledger, clock, plan.heapWords());
  }

  /** Does one round of work, and returns how long to rest before the next. */
  long cycle() {
    long now = System.nanoTime();
    long drained = collect(false);
    if (now - flushedAt >= flushNs) {
      flushedAt = now;
      source.losses(lostAtSource);
      batcher.flush(now, flushNs);
      outputs.flushSpans();
    }
    if (now - metricsExportedAt >= metricIntervalNs) {
      metricsExportedAt = now;
      outputs.exportMetrics(false);
    }
    // Each wake-up takes a core from the application, so rest for as long as the rings allow.
    restNs = drained > BUSY_WORDS ? restNs / 2 : restNs * 5 / 4;
    restNs = Math.max(MIN_REST_NS, Math.min(restNs, Math.min(flushNs, MAX_REST_NS)));
    return restNs;
  }

  /** Exports what is left, at exit. */
  void finish(long deadline) throws InterruptedException {
    long patience = System.nanoTime() + LAST_DEVICE_WAIT_NS;
    collect(false);
    batcher.closeAll();
    while (batcher.awaitsDevice() && patience - System.nanoTime() > 0) {
      LockSupport.parkNanos(MIN_REST_NS);
      collect(false);
    }
    collect(true);
    source.losses(lostAtSource);
    batcher.finish();
    outputs.close(deadline);
    if (settings.summary()) {
      Notices.print(ExitSummary.of(metrics, ledger.totals()));
    }
  }

  private long collect(boolean last) {
    clock.adjust();
    source.poll(last);
    long until = System.nanoTime();
    long total = 0;
    for (int filled; (filled = source.drain(words, until)) > 0; total += filled) {
      ledger.seen(route(filled));
      batcher.settle();
    }
    return total;
  }

  /** Returns the number of spans among the records. */
  private int route(int filled) {
    int spans = 0;
    for (int at = 0; at < filled; at += Records.length(words, at)) {
      Layer layer = Records.layer(words, at);
      spans += Records.spans(words, at);
      if (layer == Layer.JVM) {
        pauses.add(Records.start(words, at), Records.end(words, at));
        continue;
      }
      metrics.count(words, at);
      if (Records.lane(words, at) != 0) { // otherwise it is for the metrics alone
        batcher.accept(words, at);
      }
    }
    return spans;
  }
}
