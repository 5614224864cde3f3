package io.gpuspan.hooks.flight;

import io.gpuspan.model.Operation;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What was unfinished at one moment, and who was waiting for what. */
public record Outstanding(
    long now, long stallNs, List<BusyThread> threads, List<BusyQueue> queues) {

  public static Outstanding of(FlightFile file, long now) {
    return new Outstanding(now, file.stallNs(), BusyThread.allIn(file), BusyQueue.allIn(file));
  }

  /**
   * Returns what has been unfinished for as long as the {@code stall} option says, if that is on.
   */
  public List<Holdup> stalls() {
    List<Holdup> stalls = new ArrayList<>();
    for (Holdup holdup : holdups(true)) {
      boolean waitedLong =
          !holdup.waiters.isEmpty() && now - holdup.waiters.get(0).since() >= stallNs;
      if (stallNs > 0 && (holdup.stuckNs >= stallNs || waitedLong)) {
        holdup.isBacklog = holdup.stuckNs < stallNs && now - holdup.progressAt < stallNs / 4;
        stalls.add(holdup);
      }
    }
    return stalls;
  }

  /** Returns what a thread is waiting for, or the runtime has called unfinished. */
  public List<Holdup> knownUnfinished() {
    List<Holdup> known = new ArrayList<>();
    for (Holdup holdup : holdups(true)) {
      if (holdup.stuckNs >= 0 || !holdup.waiters.isEmpty()) {
        known.add(holdup);
      }
    }
    return known;
  }

  /**
   * Returns all that may have been unfinished. In a crash the last news may well be out of date.
   */
  public List<Holdup> possiblyUnfinished() {
    return holdups(false);
  }

  /** Threads that wait for the same queues share a holdup. The longest waits come first. */
  private List<Holdup> holdups(boolean narrowed) {
    List<Holdup> holdups = new ArrayList<>();
    Map<BitSet, Holdup> byQueues = new HashMap<>();
    BitSet awaited = new BitSet();
    for (BusyThread thread : threads) {
      FlightEntry call = thread.blocked();
      // An adopted call's command stands for it, or one hang would be two stalls.
      if (call.isAdopted() ? narrowed || call.waits() : narrowed && call.isOfLibrary()) {
        continue;
      }
      BitSet own = awaitedBy(call);
      Holdup holdup = own.isEmpty() ? null : byQueues.get(own);
      if (holdup == null) {
        holdup = new Holdup();
        for (int i = own.nextSetBit(0); i >= 0; i = own.nextSetBit(i + 1)) {
          add(holdup, queues.get(i), thread, narrowed);
        }
        holdup.suspects.sort(null);
        holdups.add(holdup);
        byQueues.put(own, holdup);
      }
      holdup.waiters.add(thread);
      awaited.or(own);
    }
    for (int i = awaited.nextClearBit(0); i < queues.size(); i = awaited.nextClearBit(i + 1)) {
      Holdup holdup = new Holdup();
      add(holdup, queues.get(i), null, narrowed);
      if (!holdup.suspects.isEmpty()) {
        holdups.add(holdup);
      }
    }
    return holdups;
  }

  /** A call whose own queue is empty may be waiting for any other: streams wait for each other. */
  private BitSet awaitedBy(FlightEntry call) {
    BitSet possible = new BitSet();
    boolean mayWait = call.waits() || call.operation() == Operation.COPY;
    for (int i = 0; i < queues.size() && call.queue() != FlightEntry.NO_QUEUE; i++) {
      BusyQueue queue = queues.get(i);
      Device device = queue.device();
      if (!Objects.equals(queue.api(), call.api()) || queue.oldest() > call.start()) {
        continue;
      }
      if (isOwn(queue, call)) {
        possible.clear();
        possible.set(i);
        break;
      }
      possible.set(
          i, mayWait && (call.device() == 0 || device == null || device.number() == call.device()));
    }
    return possible;
  }

  private static boolean isOwn(BusyQueue queue, FlightEntry call) {
    return queue.number() == call.queue()
        || (call.api() == null && call.waits() && queue.label() == call.caller().javaId());
  }

  private void add(Holdup holdup, BusyQueue queue, @Nullable BusyThread waiter, boolean narrowed) {
    boolean isSeen = narrowed && queue.isSeenBusy(now);
    long until = waiter == null || !narrowed ? Long.MAX_VALUE : waiter.since();
    if (isSeen && queue.inOrder()) {
      until = Math.min(until, queue.busyBefore());
    }
    for (FlightEntry command : queue.commands()) {
      (command.start() <= until || !queue.inOrder() ? holdup.suspects : holdup.behind).add(command);
    }
    FlightEntry call = waiter == null ? null : waiter.blocked();
    boolean waitsForAll = call != null && call.queue() == 0 && call.device() != 0;
    boolean isInTheWay = call == null || isSeen || waitsForAll || isOwn(queue, call);
    holdup.suspectsAreAll &=
        isInTheWay && (queue.unlisted() == 0 || (queue.inOrder() && until < queue.unlistedFrom()));
    holdup.unlisted += queue.unlisted();
    holdup.progressAt = Math.max(holdup.progressAt, queue.progressAt());
    holdup.stuckNs = Math.max(holdup.stuckNs, isSeen ? queue.stuckNs() : -1);
  }
}
