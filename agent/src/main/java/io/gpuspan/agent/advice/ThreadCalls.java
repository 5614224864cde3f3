package io.gpuspan.agent.advice;

import io.gpuspan.agent.context.ApplicationSpans;
import io.gpuspan.agent.context.CallSites;
import io.gpuspan.hooks.record.CallRecorder;
import io.gpuspan.hooks.record.Recorder;
import io.gpuspan.model.api.CallKind;
import org.jspecify.annotations.Nullable;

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

  /** The advice of a call that has been left to the hooks, or 0; and what it needs to run late. */
  private int noted;

  private long notedMark;
  private boolean notedSecond;
  private boolean notedIsChatty;

  ThreadCalls(Recorder recorder, CallSites sites, ApplicationSpans spans, boolean isVirtual) {
    this.recorder = new CallRecorder(recorder, isVirtual);
    this.isVirtual = isVirtual;
    this.sites = sites;
    applicationSpan = spans.new Reader();
  }

  void enter(int id, @Nullable Object first, @Nullable Object second)
      throws ReflectiveOperationException {
    Advice advice = Advice.withId(id);
    if (noted != 0) {
      if (id != noted && isOverloadOfNoted(advice)) {
        return; // it would get no span, and its exit matches nothing
      }
      endNote(recorder.withdrawNote(true));
    }
    PlainFunction plain = top == outside && !isVirtual ? advice.asPlainFunction(second) : null;
    if (plain == null || !leaveNote(plain)) {
      top = top.push(id, first, second);
      advice.enter(top);
    } else {
      noted = id;
      notedSecond = plain.entry().kind() == CallKind.SYNCHRONISING;
    }
  }

  private boolean isOverloadOfNoted(Advice advice) {
    PlainFunction inner = advice.asPlainFunction(null);
    PlainFunction outer = Advice.withId(noted).asPlainFunction(null);
    return inner != null && outer != null && inner.entry().name().equals(outer.entry().name());
  }

  private boolean leaveNote(PlainFunction function) {
    long own = Mark.isFor(mark, function.method()) ? mark : Mark.NONE;
    if (Mark.site(own) == Mark.BINDING_ITSELF) {
      return false;
    }
    applicationSpan.updateUnlessTold(recorder);
    if (!recorder.leaveNote(function.entry(), Mark.site(own))) {
      return false;
    }
    notedIsChatty = function.entry().kind() == CallKind.CHATTY;
    notedMark = own;
    mark -= own;
    return true;
  }

  /** Returns whether the innermost call is the one that is ending, and its advice is to run. */
  boolean exit(int id, boolean returnedZero) throws ReflectiveOperationException {
    if (noted == id) {
      endNote(recorder.withdrawNote(!notedIsChatty) || !returnedZero);
    }
    return top.isAdvisedBy(id);
  }

  private void endNote(boolean runsAdvice) throws ReflectiveOperationException {
    int id = noted;
    noted = 0;
    if (runsAdvice) {
      long later = mark;
      mark = notedMark;
      top = top.push(id, null, notedSecond);
      Advice.withId(id).enter(top);
      mark = later;
    }
  }

  boolean isInCall() {
    return top != outside || noted != 0;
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

  void scopeChanged() {
    applicationSpan.updateForScope(recorder);
  }
}
