package io.gpuspan.agent.advice;

import io.gpuspan.agent.context.ApplicationSpans;
import io.gpuspan.agent.context.CallSites;
import io.gpuspan.hooks.record.CallRecorder;
import io.gpuspan.hooks.record.Recorder;

/** One thread's advised calls in progress. While it is idle, it may pass to another thread. */
final class ThreadCalls {
  final CallRecorder recorder;
  final boolean isVirtual;

  private final CallSites sites;
  private final ApplicationSpans.Reader applicationSpan;
  private final Call outside = new Call(this, null);

  /** The innermost call. Outside all calls it is one that no advice matches. */
  Call top = outside;

  long mark;

  /** {@link Bridge#lostExits} as the latest call began. */
  int lostExits;

  ThreadCalls(Recorder recorder, CallSites sites, ApplicationSpans spans, boolean isVirtual) {
    this.recorder = new CallRecorder(recorder, isVirtual);
    this.isVirtual = isVirtual;
    this.sites = sites;
    applicationSpan = spans.new Reader();
  }

  boolean isInCall() {
    return top != outside;
  }

  boolean isIdle() {
    return !isInCall() && mark == Mark.NONE;
  }

  /** Returns and uses up the mark, if it was meant for this method. */
  long takeMark(String method) {
    long taken = mark;
    if (!Mark.isFor(taken, method)) {
      return Mark.NONE;
    }
    mark = Mark.NONE;
    return taken;
  }

  int findSite(String method) {
    return sites.find(method);
  }

  void readApplicationSpan() {
    applicationSpan.update(recorder);
  }
}
