package io.gpuspan.exporter.drain;

import io.gpuspan.exporter.batch.WallClock;
import io.gpuspan.exporter.worker.Headroom;
import io.gpuspan.hooks.NativeCapture;
import io.gpuspan.hooks.NativeSocket;
import io.gpuspan.hooks.Pins;
import io.gpuspan.hooks.record.RecordSource;
import io.gpuspan.hooks.record.RecordedBatch;
import io.gpuspan.model.Event;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Serves {@code capture} commands on the drain thread, one at a time. */
final class Captures {
  private static final long LOOK_NS = 50_000_000;
  private static final long REQUEST_PATIENCE_NS = 2_000_000_000;

  private final boolean arePossible = NativeSocket.isAvailable();
  private final Outputs outputs;
  private final RecordSource source;
  private final WallClock clock;

  private long lookedAt;
  private @Nullable CommandStream command;
  private long lengthNs;
  private volatile @Nullable Capture current;

  Captures(Outputs outputs, RecordSource source, WallClock clock) {
    this.outputs = outputs;
    this.source = source;
    this.clock = clock;
  }

  /** Begins and ends captures. A full heap only puts that off. */
  void tend(long now) {
    if (!Pins.leaveRoom()) {
      return;
    }
    Capture last = current;
    if (last != null && last.isOver()) {
      current = null;
      command = null;
    }
    answer(now);
    Capture capture = current;
    if (capture != null) {
      capture.tend(now);
    }
  }

  private void answer(long now) {
    if (arePossible && command == null && now - lookedAt >= LOOK_NS) {
      lookedAt = now;
      NativeSocket found = NativeCapture.findCommand();
      lengthNs = CommandStream.NOT_YET;
      command = found == null ? null : new CommandStream(found);
    }
    CommandStream asking = command;
    if (asking == null || current != null) {
      return;
    }
    lengthNs = lengthNs == CommandStream.NOT_YET ? asking.readRequest() : lengthNs;
    if (lengthNs > 0) {
      Headroom.require();
      current = new Capture(asking, lengthNs, outputs, source, clock);
    } else if (lengthNs == 0 || now - lookedAt > REQUEST_PATIENCE_NS) {
      NativeCapture.closeWindow(); // the first use of a GPU may have opened it
      asking.close();
      command = null;
    }
  }

  /** Returns how much of a window is left, or 0. */
  long leftNs(long now) {
    Capture capture = current;
    return capture == null ? 0 : capture.leftNs(now);
  }

  /** Returns the time before which batches are to be read, although their device work is late. */
  long overdue(long usual) {
    Capture capture = current;
    return capture == null ? usual : capture.overdue(usual);
  }

  void accept(RecordedBatch batch, long now) {
    Capture capture = current;
    if (capture != null) {
      capture.accept(batch, now);
    }
  }

  /** Sends spans that belong to no batch. Any thread may call it. */
  void send(List<Event> spans) {
    Capture capture = current;
    if (capture != null && capture.isRecording()) {
      capture.output.send(spans);
    }
  }

  void flush(long now, boolean all) {
    Capture capture = current;
    if (capture != null) {
      capture.output.flush(now, all);
    }
  }

  /** Goes on after a pass over the core's batches. */
  void advance(long now) {
    Capture capture = current;
    if (capture != null) {
      capture.advance(now);
    }
  }

  /** Starts the last export as the process exits, when all batches have been read. */
  void exit(long now) {
    Capture capture = current;
    if (capture != null) {
      capture.exit(now);
    }
  }

  /** Waits for that, until a time on the {@link ExitClock}. */
  void awaitEnd(long deadline) {
    Capture capture = current;
    if (capture != null) {
      capture.awaitEnd(deadline);
    }
  }
}
