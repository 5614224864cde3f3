package io.gpuspan.exporter.queues;

import io.gpuspan.exporter.metrics.SpanLedger;
import io.gpuspan.exporter.otlp.Destination;
import io.gpuspan.exporter.otlp.ExportFailure;
import io.gpuspan.exporter.otlp.ProfileRequest;
import io.gpuspan.exporter.profile.IntervalReader;
import io.gpuspan.exporter.profile.Reading;
import io.gpuspan.exporter.settings.ProcessResource;
import io.gpuspan.exporter.worker.Headroom;
import io.gpuspan.exporter.worker.Worker;
import io.gpuspan.hooks.Pins;
import io.gpuspan.hooks.flight.FlightFile;
import io.gpuspan.hooks.flight.Owner;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.DeviceIdentity;
import io.gpuspan.model.Notices;
import io.gpuspan.model.profile.Interval;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes the profile to one file, on a thread of its own. Beyond a few, the intervals that wait are
 * added up, so a full disk makes an interval long and loses none.
 */
public final class ProfileQueue implements Worker.Job {
  private static final int MAX_UNWRITTEN = 4;
  private static final int MAX_LINES_WITH_MEMORY = 100;
  private static final long RETRY_NS = 500_000_000;

  /** Each new interval ends the rest. */
  private static final long REST_NS = 3_600_000_000_000L;

  private final Worker worker = new Worker("gpuspan-totals", this);
  private final Destination file;
  private final Attributes resource;
  private final IntervalReader reader;
  private final SpanLedger ledger;
  private final @Nullable FlightFile flight;
  private volatile boolean closing;

  // Guarded by this.
  private final List<Reading> unwritten = new ArrayList<>(MAX_UNWRITTEN);
  private @Nullable Reading latest;

  /** The thread's own: the losses that the file has been told of. */
  private Map<String, Long> dropped = Map.of();

  /** The ledger is that of the file's spans. No other thread may use the file or the recorder. */
  public ProfileQueue(
      Destination file,
      Attributes resource,
      IntervalReader reader,
      SpanLedger ledger,
      @Nullable FlightFile flight) {
    this.file = file;
    this.resource = resource;
    this.reader = reader;
    this.ledger = ledger;
    this.flight = flight;
  }

  public void start() {
    worker.start();
  }

  /** To offer the latest again does nothing. */
  @SuppressWarnings("ReferenceEquality")
  public synchronized void offer(Reading reading) {
    if (reading == latest) {
      return;
    }
    if (unwritten.size() < MAX_UNWRITTEN) {
      unwritten.add(reading);
    } else {
      unwritten.set(MAX_UNWRITTEN - 1, unwritten.get(MAX_UNWRITTEN - 1).plus(reading));
    }
    latest = reading;
    worker.wake();
  }

  /** Writes what is left, and the last count of lost spans, by a time on the {@link ExitClock}. */
  public void close(long deadline) {
    closing = true;
    if (!worker.awaitEnd(deadline)) {
      Notices.once(file.action(), "cannot write the profile: it had not finished at exit");
    }
  }

  @Override
  public long step() {
    boolean isLast = closing;
    if (!Pins.leaveRoom()) {
      return Pins.PAUSE_NS;
    }
    Reading next;
    boolean isWaiting;
    synchronized (this) {
      isWaiting = !unwritten.isEmpty();
      next = isWaiting ? unwritten.get(0) : isLast && latest != null ? latest.end() : null;
    }
    boolean isWritten = next == null || write(next);
    if (isWaiting && isWritten) {
      synchronized (this) {
        unwritten.remove(0);
      }
      return 0;
    }
    return isLast ? Worker.DONE : isWritten ? REST_NS : RETRY_NS;
  }

  @Override
  public String purpose() {
    return "the profile";
  }

  /** Returns false if it has to be tried again. */
  private boolean write(Reading reading) {
    if (!file.hasBeenUsed()) {
      Headroom.require();
    }
    Interval interval = reader.name(reading, ledger.totals().dropped());
    if (interval.isEmpty() && interval.dropped().equals(dropped)) {
      return true;
    }
    ExportFailure failure =
        file.export(new ProfileRequest(ProcessResource.current(resource), interval.with(memory())));
    if (failure != null) {
      file.outages().tell(failure, closing);
      return false;
    }
    dropped = interval.dropped();
    return true;
  }

  private List<Interval.Memory> memory() {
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
}
