package io.gpuspan.exporter.drain;

import io.gpuspan.exporter.batch.WallClock;
import io.gpuspan.exporter.metrics.RequesterTotals;
import io.gpuspan.exporter.metrics.SpanLedger;
import io.gpuspan.exporter.otlp.Destination;
import io.gpuspan.exporter.otlp.ExportFailure;
import io.gpuspan.exporter.otlp.ProfileRequest;
import io.gpuspan.exporter.profile.GapWatch;
import io.gpuspan.exporter.profile.IntervalReader;
import io.gpuspan.hooks.Pins;
import io.gpuspan.hooks.flight.FlightFile;
import io.gpuspan.hooks.flight.Owner;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.DeviceIdentity;
import io.gpuspan.model.Notices;
import io.gpuspan.model.profile.Interval;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the profile into intervals, for the file and the metrics, on a thread of its own. Each lasts
 * a tenth of the time so far, so that a short run has several and a long one not too many.
 */
final class Profiler implements Worker.Job {
  private static final long SHORTEST_NS = 100_000_000;
  private static final long CUT_WAIT_MS = 300;

  /**
   * Beyond this the core goes on adding up, so a full disk makes an interval long and loses none.
   */
  private static final int MAX_UNWRITTEN = 4;

  private static final int MAX_LINES_WITH_MEMORY = 100;

  /**
   * Where the profile goes, the ledger of the spans beside it, and a reader that nothing shares.
   */
  record Output(
      Destination file, Attributes resource, SpanLedger ledger, @Nullable FlightFile flight) {}

  private final Worker worker = new Worker("gpuspan-profile", this);
  private final IntervalReader reader;
  private final GapWatch gaps;
  private final WallClock clock;
  private final @Nullable Output output;
  private final @Nullable RequesterTotals totals;
  private final long began;
  private volatile long longestNs;
  private volatile boolean closing;
  private volatile @Nullable CountDownLatch awaitedCut;

  // The thread's own.
  private final Deque<ProfileRequest> unwritten = new ArrayDeque<>();
  private Map<String, Long> dropped = Map.of();
  private long cutAt;

  Profiler(
      IntervalReader reader,
      GapWatch gaps,
      WallClock clock,
      long began,
      long longestNs,
      @Nullable Output output,
      @Nullable RequesterTotals totals) {
    this.reader = reader;
    this.gaps = gaps;
    this.clock = clock;
    this.began = cutAt = began;
    this.longestNs = longestNs;
    this.output = output;
    this.totals = totals;
  }

  void start() {
    worker.start();
  }

  /** For a JVM that is shutting down, which any of the application's hooks may halt. */
  void hurry() {
    longestNs = 0;
    worker.wake();
  }

  /** Brings the totals up to date for a scrape, unless the thread is held up. */
  void cutNow() {
    CountDownLatch cut = new CountDownLatch(1);
    awaitedCut = cut;
    worker.wake();
    try {
      var unused = cut.await(CUT_WAIT_MS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      // The totals are then as old as the last interval.
    }
  }

  /** Takes the last interval, by a time on the {@link ExitClock}. */
  void close(long deadline) {
    closing = true;
    if (!worker.awaitEnd(deadline) && output != null) {
      Notices.once(output.file.action(), "cannot write the profile: it had not finished at exit");
    }
  }

  @Override
  public long step() {
    boolean isLast = closing;
    if (!Pins.leaveRoom()) {
      return Pins.PAUSE_NS;
    }
    CountDownLatch awaited = awaitedCut;
    long now = clock.recordTime();
    long lengthNs = Math.min(Math.max(SHORTEST_NS, (now - began) / 10), longestNs);
    boolean isDue = now - cutAt >= lengthNs || (awaited != null && awaited.getCount() > 0);
    if (isLast || (isDue && unwritten.size() < MAX_UNWRITTEN)) {
      if (cutAt == began) {
        Headroom.require();
      }
      cut(now);
    }
    if (awaited != null) {
      awaited.countDown();
    }
    write();
    if (output != null && !isLast) {
      gaps.look();
    }
    return isLast ? Worker.DONE : SHORTEST_NS;
  }

  @Override
  public String purpose() {
    return "the profile";
  }

  private void cut(long now) {
    Map<String, Long> before = dropped;
    dropped = output == null ? before : output.ledger.totals().dropped();
    Interval interval = reader.read(cutAt, now, clock.offset(), dropped);
    cutAt = now;
    if (output != null && !(interval.isEmpty() && dropped.equals(before))) {
      Attributes resource = ProcessResource.current(output.resource);
      unwritten.add(new ProfileRequest(resource, interval.with(memory(output.flight))));
    }
    if (totals != null) {
      totals.add(interval.work());
    }
  }

  private static List<Interval.Memory> memory(@Nullable FlightFile flight) {
    List<Interval.Memory> lines = new ArrayList<>();
    for (Owner owner : flight == null ? List.<Owner>of() : flight.owners(false)) {
      if (owner.peakBytes() > 0 && lines.size() < MAX_LINES_WITH_MEMORY) {
        DeviceIdentity device =
            owner.device() == null ? DeviceIdentity.UNKNOWN : owner.device().identity();
        lines.add(
            new Interval.Memory(
                owner.site(),
                owner.function(),
                device,
                owner.objects(),
                owner.bytes(),
                owner.peakBytes()));
      }
    }
    return lines;
  }

  private void write() {
    while (output != null && !unwritten.isEmpty()) {
      ExportFailure failure = output.file.export(unwritten.element());
      if (failure != null) {
        output.file.outages().tell(failure, closing);
        return;
      }
      unwritten.remove();
    }
  }
}
