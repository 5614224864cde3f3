package io.gpuspan.exporter.drain;

import io.gpuspan.exporter.otlp.Destination;
import io.gpuspan.exporter.otlp.ExportFailure;
import io.gpuspan.model.Notices;
import io.opentelemetry.sdk.metrics.data.MetricData;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Exports metrics to one destination, on a thread of its own. The values are cumulative, so only
 * the latest are queued and a failed export needs no retry.
 */
final class MetricQueue {
  private final Destination<MetricData> destination;
  private final Thread thread = Pipeline.daemon("gpuspan-metrics", this::run);
  private @Nullable List<MetricData> latest;
  private boolean last;

  MetricQueue(Destination<MetricData> destination) {
    this.destination = destination;
  }

  void start() {
    thread.start();
  }

  synchronized void offer(List<MetricData> metrics, boolean isLast) {
    latest = metrics;
    last = isLast;
    notifyAll();
  }

  void awaitClosed(long deadline) throws InterruptedException {
    TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
  }

  private void run() {
    try {
      for (List<MetricData> metrics; (metrics = take()) != null; ) {
        ExportFailure failure = destination.export(metrics);
        if (failure != null) {
          String action = destination.action();
          Notices.once(action, "cannot " + action + ": " + failure.message());
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized @Nullable List<MetricData> take() throws InterruptedException {
    while (latest == null && !last) {
      wait();
    }
    List<MetricData> metrics = latest;
    latest = null;
    return metrics;
  }
}
