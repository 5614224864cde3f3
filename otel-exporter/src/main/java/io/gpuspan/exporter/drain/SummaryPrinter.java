package io.gpuspan.exporter.drain;

import io.gpuspan.exporter.worker.Worker;
import io.gpuspan.model.Notices;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Prints the table of {@code summary=true} when the drain thread has ended or run out of time. It
 * has a thread of its own, since that one may be stuck and standard error may block.
 */
final class SummaryPrinter implements Worker.Job {
  private final Supplier<@Nullable Drain> drains;
  private final Worker drainWorker;
  private final long drainDeadline;

  /** The supplier gives null until the drain is set up. */
  SummaryPrinter(Supplier<@Nullable Drain> drains, Worker drainWorker, long drainDeadline) {
    this.drains = drains;
    this.drainWorker = drainWorker;
    this.drainDeadline = drainDeadline;
  }

  @Override
  public long step() {
    Drain drain = drains.get();
    if (drain != null) {
      drain.summary(); // loads its classes while there is time
    }
    drainWorker.awaitEnd(drainDeadline);
    drain = drains.get();
    if (drain != null) {
      drain.abandon();
      Notices.print(drain.summary());
    }
    return Worker.DONE;
  }
}
