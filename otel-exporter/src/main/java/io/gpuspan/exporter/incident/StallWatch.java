package io.gpuspan.exporter.incident;

import io.gpuspan.hooks.flight.BusyQueue;
import io.gpuspan.hooks.flight.BusyThread;
import io.gpuspan.hooks.flight.Evidence;
import io.gpuspan.hooks.flight.FlightEntry;
import io.gpuspan.hooks.flight.FlightFile;
import io.gpuspan.hooks.flight.FlightSpans;
import io.gpuspan.hooks.flight.Holdup;
import io.gpuspan.hooks.flight.Outstanding;
import io.gpuspan.hooks.record.Budget;
import io.gpuspan.hooks.record.RateLimit;
import io.gpuspan.hooks.record.RecordSource;
import io.gpuspan.model.Event;
import io.gpuspan.model.Notices;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Reports each stalled call and command once. Like {@code hooks.flight}, it uses no lambda. */
final class StallWatch {
  private static final long SETTLING_NS = 1_000_000_000;

  private final RateLimit lines = Budget.STALL_LINES.start();
  private final RecordSource source;
  private final FlightFile file;
  private final long stallNs;

  // By the ids of calls. Each is forgotten when it has finished.
  private final Set<Long> reportedCalls = new HashSet<>();
  private final Set<Long> reportedCommands = new HashSet<>();

  private long lastOld;
  private long changedAt;
  private long nextLookAt;

  StallWatch(RecordSource source, FlightFile file) {
    this.source = source;
    this.file = file;
    stallNs = file.stallNs();
  }

  List<Event> look(long now) {
    long old = stallNs == 0 ? 0 : file.workSince(now - file.limitNs(now));
    if (old != lastOld) {
      lastOld = old;
      changedAt = now;
    }
    if (old == 0) {
      reportedCalls.clear();
      reportedCommands.clear();
      return List.of();
    }
    // A close look makes garbage, which a hang may leave no way to collect.
    if (now - changedAt > SETTLING_NS && now < nextLookAt) {
      return List.of();
    }
    Outstanding work = Outstanding.of(file, now);
    if (identifyWaiters(work, now)) {
      work = Outstanding.of(file, now);
    }
    nextLookAt = now + Math.min(stallNs / 2, work.nextStallInNs());
    forgetFinished(work);
    FlightSpans spans = new FlightSpans(file, now, new StackTraces(source));
    for (Holdup stall : work.stalls()) {
      report(work, stall, now, spans);
    }
    return spans.spans();
  }

  /** Returns whether there was any to identify. */
  private boolean identifyWaiters(Outstanding work, long now) {
    StackTraces stacks = new StackTraces(source);
    int known = file.sightings().size();
    for (BusyThread thread : work.threads()) {
      FlightEntry call = thread.blocked();
      if ((call.site() == null || call.caller().name() == null)
          && now - thread.since() >= stallNs / 2
          && !file.sightings().containsKey(call.id())) {
        stacks.identify(thread, file);
      }
    }
    return file.sightings().size() > known;
  }

  private void forgetFinished(Outstanding work) {
    Set<Long> unfinished = new HashSet<>();
    for (BusyThread thread : work.threads()) {
      for (FlightEntry call : thread.calls()) {
        unfinished.add(call.id());
      }
    }
    for (BusyQueue queue : work.queues()) {
      for (FlightEntry command : queue.commands()) {
        unfinished.add(command.id());
      }
    }
    file.sightings().keySet().retainAll(unfinished);
    reportedCalls.retainAll(unfinished);
    reportedCommands.retainAll(unfinished);
  }

  /** A thread that joins a known stall is reported, in its own request, once it has stalled too. */
  private void report(Outstanding work, Holdup stall, long now, FlightSpans spans) {
    boolean isKnown = false;
    for (FlightEntry command : stall.suspects()) {
      isKnown |= reportedCommands.contains(command.id());
    }
    boolean isDue = !isKnown && work.hasStalledCommand(stall);
    List<BusyThread> waiters = new ArrayList<>();
    for (BusyThread waiter : stall.waiters()) {
      boolean hasStalled = work.hasStalled(stall, waiter);
      if (!reportedCalls.contains(waiter.blocked().id()) && (hasStalled || !isKnown)) {
        waiters.add(waiter);
        isDue |= hasStalled;
      }
    }
    if (!isDue) {
      return;
    }
    // The line comes first: once a call is kept, stall_notice.c takes it to have been told.
    if (!isKnown && lines.take(now, 1)) {
      Notices.say("stalled: " + Evidence.ofStall(stall, now));
    }
    for (FlightEntry command : stall.suspects()) {
      source.keepStalled(true, command.index(), command.id());
      reportedCommands.add(command.id());
    }
    for (BusyThread waiter : waiters) {
      reportedCalls.add(waiter.blocked().id());
      source.keepStalled(false, waiter.blocked().index(), waiter.blocked().id());
    }
    spans.addStall(stall, !isKnown, waiters);
  }
}
