package io.gpuspan.exporter.drain;

import io.gpuspan.exporter.batch.BatchDecoder;
import io.gpuspan.exporter.batch.PendingSpans;
import io.gpuspan.exporter.batch.WallClock;
import io.gpuspan.exporter.metrics.Exemplars;
import io.gpuspan.exporter.metrics.GpuMetrics;
import io.gpuspan.exporter.metrics.MetricSnapshot;
import io.gpuspan.exporter.metrics.SpanLedger;
import io.gpuspan.exporter.otlp.Destination;
import io.gpuspan.exporter.otlp.ProcessSpans;
import io.gpuspan.exporter.otlp.SdkAttributes;
import io.gpuspan.exporter.sampling.KernelFilter;
import io.gpuspan.hooks.record.RecordSource;
import io.opentelemetry.sdk.metrics.data.MetricData;
import io.opentelemetry.sdk.resources.Resource;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** All the destinations of spans and metrics, as the drain thread sees them. */
final class Outputs {
  /** The part of the time at exit that is left for the metrics, which count the last spans. */
  private static final long LAST_METRICS_NS = 1_000_000_000;

  /** Null if there is nowhere to send metrics. */
  final @Nullable Exemplars exemplars;

  private final List<SpanQueue> spanQueues = new ArrayList<>();
  private final List<MetricQueue> metricQueues;
  private final Resource resource;
  private final RecordSource source;
  private final SpanLedger ledger;
  private final WallClock clock;
  private final long startEpochNs;

  Outputs(
      Settings settings,
      ResolvedSettings resolved,
      RecordSource source,
      SpanLedger ledger,
      WallClock clock) {
    this.source = source;
    this.ledger = ledger;
    this.clock = clock;
    resource = resolved.resource();
    startEpochNs = clock.now();
    List<Destination<ProcessSpans>> destinations = resolved.spanDestinations();
    for (Destination<ProcessSpans> destination : destinations) {
      SpanLedger own = spanQueues.isEmpty() ? ledger : new SpanLedger();
      Supplier<BatchDecoder> decoders =
          () -> {
            var filter = new KernelFilter(settings.include(), settings.exclude(), source::text);
            return new BatchDecoder(source, settings.layers(), filter, own);
          };
      HeapBudget budget = HeapBudget.of(settings.bufferBytes(), destinations.size());
      spanQueues.add(
          new SpanQueue(
              destination, SdkAttributes.fromSdk(resource.getAttributes()), decoders, own, budget));
    }
    metricQueues = resolved.metricDestinations().stream().map(MetricQueue::new).toList();
    exemplars = metricQueues.isEmpty() ? null : new Exemplars();
    spanQueues.forEach(SpanQueue::start);
    metricQueues.forEach(MetricQueue::start);
  }

  /** Returns whether any destination took them. */
  boolean export(PendingSpans spans) {
    if (spanQueues.isEmpty()) {
      ledger.sampledOut(spans.count());
    }
    boolean taken = false;
    for (SpanQueue queue : spanQueues) {
      taken |= queue.offer(spans);
    }
    return taken;
  }

  void flushSpans() {
    spanQueues.forEach(SpanQueue::flush);
  }

  void exportMetrics(boolean last) {
    if (exemplars != null) {
      List<MetricData> data =
          new MetricSnapshot(new GpuMetrics(source), exemplars, resource, startEpochNs, clock.now())
              .with(ledger.totals());
      metricQueues.forEach(queue -> queue.offer(data, last));
    }
  }

  void close(long deadline) throws InterruptedException {
    spanQueues.forEach(SpanQueue::close);
    for (SpanQueue queue : spanQueues) {
      queue.awaitClosed(deadline - (metricQueues.isEmpty() ? 0 : LAST_METRICS_NS));
    }
    exportMetrics(true);
    for (MetricQueue queue : metricQueues) {
      queue.awaitClosed(deadline);
    }
  }
}
