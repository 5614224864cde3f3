package io.gpuspan.exporter.queues;

import io.gpuspan.exporter.otlp.Destination;
import io.gpuspan.exporter.otlp.ExportFailure;
import io.gpuspan.exporter.otlp.ExportFailure.Kind;
import io.gpuspan.exporter.otlp.MetricRequest;
import io.gpuspan.exporter.worker.Headroom;
import io.gpuspan.exporter.worker.Worker;
import io.gpuspan.hooks.Pins;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Notices;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Exports metrics to one destination, on a thread of its own. It is given cumulative values, so
 * only the latest are queued. Deltas are taken from the last that arrived, so an outage loses none.
 */
public final class MetricQueue implements Worker.Job {
  private final Destination destination;
  private final boolean sendsDeltas;
  private final Delivery delivery;
  private final Worker worker = new Worker("gpuspan-metrics", this);

  /** What the next deltas are taken from. */
  private MetricRequest settled = new MetricRequest(Attributes.empty(), 0, false, Map.of());

  /** The end of deltas that may have arrived. Others would overlap them, so they go again as is. */
  private @Nullable MetricRequest unsettled;

  // Guarded by this.
  private @Nullable MetricRequest latest;
  private boolean last;

  public MetricQueue(Destination destination, boolean sendsDeltas) {
    this.destination = destination;
    this.sendsDeltas = sendsDeltas;
    delivery = new Delivery(destination);
  }

  public void start() {
    worker.start();
  }

  public synchronized void offer(MetricRequest metrics, boolean isLast) {
    latest = metrics;
    last = isLast;
    notifyAll();
  }

  /** Says that the last ones are near, and have until a time on the {@link ExitClock}. */
  public void close(long deadline) {
    delivery.close(deadline);
  }

  public void awaitClosed(long deadline) {
    if (!worker.awaitEnd(deadline)) {
      delivery.explainFailure();
    }
  }

  @Override
  public long step() throws InterruptedException {
    MetricRequest metrics = awaitLatest();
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
      send(metrics, () -> !isLatest(metrics));
    } else if (unsettled == null || sendDeltasUpTo(unsettled)) {
      sendDeltasUpTo(metrics);
    }
    forget(metrics); // only now, since the last ones have no successor
    return 0;
  }

  /**
   * Returns whether they are settled. Of those that a receiver has read and refused it may have
   * kept a part, so they must not be sent again.
   */
  private boolean sendDeltasUpTo(MetricRequest metrics) {
    ExportFailure failure = send(metrics.since(settled), () -> false);
    boolean isRefused =
        failure != null && failure.kind() == Kind.REFUSED && !failure.wasTurnedAway();
    if (isRefused) {
      Notices.once(
          "refused deltas",
          "deltas that the receiver refuses are dropped, so its sums will be low");
    }
    if (failure == null || failure.kind() == Kind.PARTIAL || isRefused) {
      settled = metrics;
      unsettled = null;
    } else {
      unsettled = metrics;
    }
    return unsettled == null;
  }

  private @Nullable ExportFailure send(MetricRequest request, BooleanSupplier givesWay) {
    return request.metrics().isEmpty()
        ? null
        : delivery.run(() -> destination.export(request), givesWay);
  }

  private synchronized @Nullable MetricRequest awaitLatest() throws InterruptedException {
    while (latest == null && !last) {
      wait();
    }
    return latest;
  }

  @SuppressWarnings("ReferenceEquality") // it asks whether newer ones have come
  private synchronized boolean isLatest(MetricRequest metrics) {
    return latest == metrics;
  }

  private synchronized void forget(MetricRequest metrics) {
    latest = isLatest(metrics) ? null : latest;
  }
}
