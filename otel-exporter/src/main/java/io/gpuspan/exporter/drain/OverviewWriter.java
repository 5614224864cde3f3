package io.gpuspan.exporter.drain;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuspan.exporter.metrics.SpanLedger;
import io.gpuspan.exporter.sampling.Sampler;
import io.gpuspan.hooks.NativeOverview;
import io.gpuspan.hooks.NativeSocket;
import io.gpuspan.hooks.flight.Overview;
import java.util.ArrayList;
import java.util.List;

/** Tells the flight recorder what is sampled and what becomes of the spans, for {@code status}. */
final class OverviewWriter {
  private static final long INTERVAL_NS = 250_000_000;

  private final boolean hasRecorder = NativeSocket.isAvailable();
  private final Sampler sampler;
  private final List<SpanOutput> outputs;
  private long writtenAt;

  OverviewWriter(Sampler sampler, List<SpanOutput> outputs) {
    this.sampler = sampler;
    this.outputs = outputs;
  }

  void writeIfDue(long now, boolean isBeingCaptured) {
    if (now - writtenAt >= INTERVAL_NS) {
      writtenAt = now;
      write(isBeingCaptured);
    }
  }

  void write(boolean isBeingCaptured) {
    if (!hasRecorder) {
      return;
    }
    List<Overview.Destination> destinations = new ArrayList<>();
    for (SpanOutput output : outputs) {
      SpanLedger.Totals spans = output.ledger().totals();
      destinations.add(
          new Overview.Destination(
              output.destination().name(),
              spans.exported(),
              spans.sampledOut(),
              spans.seen() - spans.exported() - spans.sampledOut() - spans.droppedInAll(),
              spans.dropped()));
    }
    Overview overview =
        new Overview(sampler.sample().toString(), sampler.slowNs(), isBeingCaptured, destinations);
    NativeOverview.set(overview.text().getBytes(UTF_8));
  }
}
