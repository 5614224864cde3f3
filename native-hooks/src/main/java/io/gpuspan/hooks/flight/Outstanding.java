package io.gpuspan.hooks.flight;

import io.gpuspan.model.Layer;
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
    long now, LifeSigns signs, List<BusyThread> threads, List<BusyQueue> queues, List<Hold> holds) {

  public static Outstanding of(FlightFile file, long now) {
    List<Hold> holds =
        file.holds(); // first, since a queue has moved by the time that its hold goes
    return new Outstanding(
        now, file.lifeSigns(now), BusyThread.allIn(file), BusyQueue.allIn(file), holds);
  }

  /** Returns what has gone for the {@code stall} option without a sign of life, if that is on. */
  public List<Holdup> stalls() {
    List<Holdup> stalls = new ArrayList<>();
    for (Holdup holdup : holdups(true)) {
      if (signs.limitNs() > 0 && quietNs(holdup) >= signs.limitNs()) {
        stalls.add(holdup);
      }
    }
    return stalls;
  }

  /** Returns in how long the next holdup will stall, unless it shows a sign of life. */
  public long nextStallInNs() {
    long least = signs.limitNs();
    for (Holdup holdup : holdups(true)) {
      long left = signs.limitNs() - quietNs(holdup);
      least = left > 0 ? Math.min(least, left) : least;
    }
    return least;
  }

  /** Whether a command has stalled, whoever waits for it. */
  public boolean hasStalledCommand(Holdup holdup) {
    return holdup.quietNs >= signs.limitNs();
  }

  public boolean hasStalled(Holdup holdup, BusyThread waiter) {
    return quietNs(holdup, waiter) >= signs.limitNs();
  }

  private long quietNs(Holdup holdup) {
    long longest = holdup.quietNs;
    for (BusyThread waiter : holdup.waiters) {
      longest = Math.max(longest, quietNs(holdup, waiter));
    }
    return longest;
  }

  /** Returns for how long the thread has waited without a sign of life. */
  private long quietNs(Holdup holdup, BusyThread waiter) {
    FlightEntry call = waiter.blocked();
    long aliveAt = Math.max(waiter.since(), holdup.movedAt);
    // Any call can be behind a backlog, as a free is, and a download is until its own turn comes.
    if (holdup.userEvent == null && (!holdup.hasOwnQueue || call.hasWaitList())) {
      aliveAt = Math.max(aliveAt, signs.backlogAt());
    }
    // The call may be compiling, or need the compiler's lock.
    if (call.queue() == 0 && !call.waits()) {
      aliveAt = Math.max(aliveAt, signs.compiledAt());
    }
    return call.layer() == Layer.JAVA && !signs.javaHasRun() ? 0 : now - aliveAt;
  }

  /** Returns what a thread is waiting for, or the runtime has called unfinished. */
  public List<Holdup> knownUnfinished() {
    List<Holdup> known = new ArrayList<>();
    for (Holdup holdup : holdups(true)) {
      if (holdup.isSeenBusy || !holdup.waiters.isEmpty()) {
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

  /** Threads that wait for the same things share a holdup. The longest waits come first. */
  private List<Holdup> holdups(boolean narrowed) {
    List<Holdup> holdups = new ArrayList<>();
    Map<List<Object>, Holdup> byCause = new HashMap<>();
    BitSet awaited = new BitSet();
    for (BusyThread thread : threads) {
      FlightEntry call = thread.blocked();
      // An adopted call's command stands for it, or one hang would be two stalls.
      if (call.isAdopted() ? narrowed || call.waits() : narrowed && call.isOfLibrary()) {
        continue;
      }
      Hold hold = narrowed ? holdOf(call) : null;
      BitSet own = awaitedBy(call, hold != null);
      List<Object> cause = List.of(own, hold == null ? 0 : hold.madeAt());
      Holdup holdup = own.isEmpty() && hold == null ? null : byCause.get(cause);
      if (holdup == null) {
        holdup = new Holdup();
        holdup.userEvent = hold;
        for (int i = own.nextSetBit(0); i >= 0; i = own.nextSetBit(i + 1)) {
          add(holdup, queues.get(i), thread, narrowed);
        }
        holdup.suspects.sort(null);
        holdups.add(holdup);
        byCause.put(cause, holdup);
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
  private BitSet awaitedBy(FlightEntry call, boolean isHeld) {
    BitSet possible = new BitSet();
    boolean mayWait = !isHeld && (call.waits() || call.operation() == Operation.COPY);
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
    holdup.hasOwnQueue |= call != null && isOwn(queue, call);
    holdup.movedAt = Math.max(holdup.movedAt, queue.movedAt());
    holdup.isSeenBusy |= isSeen;
    if (isSeen) {
      addSighting(holdup, queue, waiter != null);
    }
  }

  /** Work behind a user event may be held on purpose, so it stalls only if something waits. */
  private void addSighting(Holdup holdup, BusyQueue queue, boolean isAwaited) {
    FlightEntry command = queue.seenBusy();
    Hold hold = command == null ? null : holdOf(command);
    if (hold == null) {
      holdup.quietNs = Math.max(holdup.quietNs, queue.stuckNs());
      if (queue.inOrder()) {
        holdup.userEvent = null; // the queue has not come that far
      }
    } else if (now - hold.polledAt() <= BusyQueue.FRESH_NS) {
      long polledNs = hold.polledAt() - hold.polledSince();
      holdup.quietNs = Math.max(holdup.quietNs, Math.min(polledNs, queue.stuckNs()));
      holdup.userEvent = isAwaited ? holdup.userEvent : hold;
    }
  }

  /** Returns the oldest user event that holds it up, or null. */
  public @Nullable Hold holdOf(FlightEntry entry) {
    Hold oldest = null;
    for (Hold hold : holds) {
      if (hold.holds(entry) && (oldest == null || hold.madeAt() < oldest.madeAt())) {
        oldest = hold;
      }
    }
    return oldest;
  }
}
