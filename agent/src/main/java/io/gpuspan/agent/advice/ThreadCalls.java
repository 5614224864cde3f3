package io.gpuspan.agent.advice;

import io.gpuspan.agent.context.ApplicationSpans;
import io.gpuspan.agent.context.CallSites;
import io.gpuspan.hooks.record.CallRecorder;
import io.gpuspan.hooks.record.Transport;
import org.jspecify.annotations.Nullable;

/** One thread's advised calls in progress. Until one of them has a span, it records nothing. */
final class ThreadCalls {
  private final Transport transport;
  private final CallSites sites;
  private final ApplicationSpans.Reader applicationSpan;
  private final boolean virtual;
  private @Nullable CallRecorder recorder;

  /** The innermost call. Outside all calls it is one that no advice matches. */
  Call top;

  long mark;

  ThreadCalls(Transport transport, CallSites sites, ApplicationSpans spans) {
    this.transport = transport;
    this.sites = sites;
    applicationSpan = spans.new Reader();
    virtual = Thread.currentThread().getClass().getName().equals("java.lang.VirtualThread");
    top = new Call(this, null);
  }

  boolean isVirtual() {
    return virtual;
  }

  CallRecorder recorder() {
    if (recorder == null) {
      recorder = new CallRecorder(transport, virtual);
      transport.wake();
    }
    return recorder;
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
    applicationSpan.update(recorder());
  }
}
