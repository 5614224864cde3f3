package io.gpuspan.exporter.drain;

import io.gpuspan.exporter.metrics.Deltas;
import io.gpuspan.exporter.otlp.Destination;
import io.gpuspan.exporter.otlp.ExportFailure;
import io.gpuspan.exporter.otlp.ExportFailure.Kind;
import io.gpuspan.hooks.Pins;
import io.opentelemetry.sdk.metrics.data.MetricData;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Exports metrics to one destination, on a thread of its own. It is given cumulative values, so
 * only the latest are queued. Deltas are taken from the last that arrived, so an outage loses none.
 */
final class MetricQueue implements Worker.Job {
  private final Destination<MetricData> destination;
  private final boolean sendsDeltas;
  private final Delivery delivery;
  private final Worker worker = new Worker("gpuspan-metrics", this);

  /** What the next deltas are taken from. */
  private List<MetricData> settled = List.of();

  /** The end of deltas that may have arrived. Others would overlap them, so they go again as is. */
  private @Nullable List<MetricData> unsettled;

  // Guarded by this.
  private @Nullable List<MetricData> latest;
  private boolean last;

  MetricQueue(Destination<MetricData> destination, boolean sendsDeltas) {
    this.destination = destination;
    this.sendsDeltas = sendsDeltas;
    delivery = new Delivery(destination.action(), "");
  }

  void start() {
    worker.start();
  }

  synchronized void offer(List<MetricData> metrics, boolean isLast) {
    latest = metrics;
    last = isLast;
    notifyAll();
  }

  /** Says that the last ones are near, and have until a time on the {@link ExitClock}. */
  void close(long deadline) {
    delivery.close(deadline);
  }

  void awaitClosed(long deadline) {
    if (!worker.awaitEnd(deadline)) {
      delivery.explainFailure();
    }
  }

  @Override
  public long step() throws InterruptedException {
    List<MetricData> metrics = awaitLatest();
    if (metrics == null) {
      return Worker.DONE;
    }
    if (!Pins.leaveRoom()) {
      return Pins.PAUSE_NS;
    }
    if (!destination.hasBeenUsed()) {
      Headroom.require();
    }
    if (!sendsDeltas) {
      send(metrics);
    } else if (unsettled == null || sendDeltasUpTo(unsettled)) {
      sendDeltasUpTo(metrics);
    }
    forget(metrics); // only now, since the last ones have no successor
    return 0;
  }

  /** Returns whether they are settled. What a receiver has refused must not be sent again. */
  private boolean sendDeltasUpTo(List<MetricData> metrics) {
    ExportFailure failure = send(Deltas.between(settled, metrics));
    if (failure == null || failure.kind() == Kind.PARTIAL || failure.kind() == Kind.REFUSED) {
      settled = metrics;
      unsettled = null;
    } else {
      unsettled = metrics;
    }
    return unsettled == null;
  }

  private @Nullable ExportFailure send(List<MetricData> request) {
    return request.isEmpty() ? null : delivery.run(() -> destination.export(request));
  }

  private synchronized @Nullable List<MetricData> awaitLatest() throws InterruptedException {
    while (latest == null && !last) {
      wait();
    }
    return latest;
  }

  @SuppressWarnings("ReferenceEquality") // it asks whether newer ones have come
  private synchronized void forget(List<MetricData> metrics) {
    latest = latest == metrics ? null : latest;
  }
}
