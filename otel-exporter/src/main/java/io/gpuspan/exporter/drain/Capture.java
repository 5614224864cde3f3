package io.gpuspan.exporter.drain;

import io.gpuspan.exporter.batch.WallClock;
import io.gpuspan.exporter.metrics.Loss;
import io.gpuspan.exporter.metrics.SpanLedger;
import io.gpuspan.exporter.otlp.Destination;
import io.gpuspan.exporter.otlp.Destination.Signal;
import io.gpuspan.exporter.otlp.LineFile;
import io.gpuspan.exporter.queues.RequestWriter;
import io.gpuspan.exporter.worker.ExitClock;
import io.gpuspan.exporter.worker.Worker;
import io.gpuspan.hooks.NativeCapture;
import io.gpuspan.hooks.flight.BusyThread;
import io.gpuspan.hooks.flight.FlightEntry;
import io.gpuspan.hooks.flight.FlightFile;
import io.gpuspan.hooks.flight.Outstanding;
import io.gpuspan.hooks.record.RecordSource;
import io.gpuspan.hooks.record.RecordedBatch;
import io.gpuspan.hooks.record.RecordedBatch.Word;
import io.gpuspan.hooks.record.Verdict;
import io.gpuspan.model.CaptureProtocol;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One window of a {@code capture} command. It is one more file, which gets each batch that begins
 * in the window as if it had been sampled. No setting changes, so nothing has to be put back. Only
 * the last export has a thread of its own; the rest is the drain thread's.
 */
final class Capture implements Worker.Job {
  /** For calls that have only just begun. */
  private static final long LEAST_GRACE_NS = 200_000_000;

  /** The stream gives up much sooner on a command that takes nothing. */
  private static final long LAST_EXPORT_NS = 600_000_000_000L;

  private enum Stage {
    OPEN,
    /** The window is over, but not all of its work and requests. */
    SETTLING,
    SENDING,
    OVER
  }

  final SpanOutput output;

  private final Worker worker = new Worker("gpuspan-capture", this);
  private final CommandStream command;
  private final Outputs outputs;
  private final RecordSource source;
  private final @Nullable FlightFile flight;
  private final RequestWriter requests;
  private final Map<String, Long> lostBefore = new HashMap<>();
  private final long from;
  private final long beganAt;
  private volatile long until;
  private long lostToFullHeap;
  private boolean hasGreeted;
  private volatile boolean isExiting;
  private volatile Stage stage = Stage.OPEN;

  /** Opens the window. If the heap is full, it leaves nothing behind. */
  Capture(
      CommandStream command, long lengthNs, Outputs outputs, RecordSource source, WallClock clock) {
    this.command = command;
    this.outputs = outputs;
    this.source = source;
    flight = FlightFile.of(source);
    output = outputs.forCapture(Destination.file(Signal.TRACES, new LineFile("capture", command)));
    requests = Objects.requireNonNull(output.requests());
    requests.confineTo(this::holds);
    boolean hasFirstCalls = NativeCapture.from() == 0 && clock.recordTime() < NativeCapture.until();
    if (!hasFirstCalls) {
      source.losses(lostBefore::put);
    }
    outputs.beginProfile(output, hasFirstCalls);
    requests.start();
    NativeCapture.openWindow(lengthNs);
    from = NativeCapture.from();
    until = NativeCapture.until();
    beganAt = until - lengthNs;
  }

  /** Starts the threads, and ends the window if its time is up or the command has asked to. */
  void tend(long now) {
    if (!hasGreeted) {
      command.say(CaptureProtocol.BEGUN);
      hasGreeted = true;
    }
    output.tend();
    if (stage == Stage.OPEN && (now >= until || !command.isWanted())) {
      closeWindow();
    }
  }

  /** Returns how much of the window is left, or 0. */
  long leftNs(long now) {
    return stage == Stage.OPEN ? Math.max(0, until - now) : 0;
  }

  /** Whether it still takes spans. */
  boolean isRecording() {
    return stage == Stage.OPEN || stage == Stage.SETTLING;
  }

  boolean isOver() {
    return stage == Stage.OVER;
  }

  /** Returns the time before which batches are to be read, although their device work is late. */
  long overdue(long usual) {
    return stage == Stage.SETTLING ? Math.max(usual, until) : usual;
  }

  void accept(RecordedBatch batch, long now) {
    if (!isRecording() || !holds(batch.get(Word.START)) || batch.verdict() == Verdict.LEFT_OUT) {
      return;
    }
    try {
      output.router().capture(batch, now);
    } catch (OutOfMemoryError e) {
      lostToFullHeap += batch.newSpans();
      throw e;
    }
  }

  private boolean holds(long time) {
    return time >= from && time < until;
  }

  /** Goes on after a pass over the core's batches. */
  void advance(long now) {
    if (stage == Stage.OPEN) {
      countLossesOfTheCore();
    } else if (stage == Stage.SETTLING && now - until >= LEAST_GRACE_NS) {
      long underWay = NativeCapture.spansUnderWay() + callsInProgress(now);
      if ((underWay == 0 && !requests.hasOpenRequest())
          || now - until >= CaptureProtocol.GRACE_NS) {
        stopRecording(now, underWay - output.router().spansSentOfUnfinished());
      }
    }
    if (stage == Stage.SENDING) {
      worker.start();
    }
  }

  /** Starts the last export as the process exits, when all batches have been read. */
  void exit(long now) {
    if (stage == Stage.OPEN) {
      isExiting = now < until;
      closeWindow();
    }
    if (stage == Stage.SETTLING) {
      stopRecording(now, 0);
    }
    worker.start();
  }

  /** Waits for that, until a time on the {@link ExitClock}. */
  void awaitEnd(long deadline) {
    worker.awaitEnd(deadline);
  }

  private void closeWindow() {
    NativeCapture.closeWindow();
    until = NativeCapture.until();
    outputs.endProfile(output);
    countLossesOfTheCore();
    stage = Stage.SETTLING;
  }

  /** A capture has no use for the summaries of requests that were left out. */
  private void countLossesOfTheCore() {
    source.losses(
        (reason, total) -> {
          if (!reason.equals("summary_limit")) {
            output.ledger().lostAtSource(reason, total - lostBefore.getOrDefault(reason, 0L));
          }
        });
  }

  private int callsInProgress(long now) {
    int calls = 0;
    for (BusyThread thread :
        flight == null ? List.<BusyThread>of() : Outstanding.of(flight, now).threads()) {
      FlightEntry outermost = thread.calls().get(0);
      calls += holds(outermost.start()) && !outermost.isAdopted() ? thread.calls().size() : 0;
    }
    return calls;
  }

  private void stopRecording(long now, long unfinished) {
    output.flush(now, true);
    output.ledger().dropped(Loss.UNFINISHED, unfinished);
    output.ledger().dropped(Loss.HEAP_FULL, lostToFullHeap);
    stage = Stage.SENDING;
  }

  @Override
  public long step() {
    long deadline = ExitClock.now() + LAST_EXPORT_NS;
    output.queue().close(deadline);
    output.queue().awaitClosed(deadline);
    output.closeFile(deadline);
    SpanLedger.Totals totals = output.ledger().totals();
    command.say(
        new CaptureProtocol.Outcome(isExiting, until - beganAt, totals.exported(), totals.dropped())
            .line());
    end();
    return Worker.DONE;
  }

  @Override
  public void failed() {
    output.closeFile(ExitClock.now());
    end();
  }

  @Override
  public String purpose() {
    return "the capture";
  }

  private void end() {
    command.close();
    stage = Stage.OVER;
  }
}
