package io.gpuspan.agent.advice;

import io.gpuspan.agent.context.ApplicationSpans;
import io.gpuspan.agent.context.CallSites;
import io.gpuspan.agent.context.CurrentSpan;
import io.gpuspan.hooks.record.CallRecorder;
import io.gpuspan.hooks.record.Recorder;
import io.gpuspan.model.api.CallKind;
import org.jspecify.annotations.Nullable;

/** One thread's advised calls in progress. While it is idle, it may pass to another thread. */
final class ThreadCalls {
  final CallRecorder recorder;
  final boolean isVirtual;
  final CallSites sites;

  private final ApplicationSpans spans;
  private final CurrentSpan currentSpan;
  private final Call outside = new Call(this, null);

  /** The innermost call. Outside all calls it is one that no advice matches. */
  Call top = outside;

  long mark;

  /** {@link Bridge#lostExits} as the latest call began. */
  int lostExits;

  /** A call that has been left to the hooks, and what it needs to get its span late. */
  private @Nullable PlainFunction noted;

  private int notedAdvice;
  private long notedMark;

  ThreadCalls(Recorder recorder, CallSites sites, ApplicationSpans spans, boolean isVirtual) {
    this.recorder = new CallRecorder(recorder, isVirtual);
    this.isVirtual = isVirtual;
    this.sites = sites;
    this.spans = spans;
    currentSpan = new CurrentSpan(this.recorder);
  }

  void enter(int id, @Nullable Object first, @Nullable Object second)
      throws ReflectiveOperationException {
    Advice advice = Advice.withId(id);
    PlainFunction plain = advice.asPlainFunction(second);
    PlainFunction outer = noted;
    if (outer != null) {
      if (id != notedAdvice && plain != null && plain.entry().name().equals(outer.entry().name())) {
        return; // an overload gets no span, and its exit matches nothing
      }
      endNote(outer, recorder.withdrawNote(true));
    }
    if (plain != null && top == outside && !isVirtual) {
      leaveNote(id, plain);
    } else {
      top = top.push(id, first, second);
      advice.enter(top);
    }
  }

  private void leaveNote(int id, PlainFunction function) {
    notedAdvice = id;
    notedMark = takeMark(function.method());
    int site = Mark.site(notedMark);
    if (site != Mark.BINDING_ITSELF) {
      readApplicationSpan();
      if (recorder.leaveNote(function.entry(), site)) {
        noted = function;
      } else {
        endNote(function, true);
      }
    }
  }

  /** Returns whether the innermost call is the one that is ending, and its advice is to run. */
  boolean exit(int id, boolean returnedZero) {
    PlainFunction function = noted;
    if (function != null && id == notedAdvice) {
      boolean isChatty = function.entry().kind() == CallKind.CHATTY;
      endNote(function, recorder.withdrawNote(!isChatty) || !returnedZero);
    }
    return top.isAdvisedBy(id);
  }

  /** The call keeps the application's span in which it began. */
  private void endNote(PlainFunction function, boolean getsSpan) {
    noted = null;
    if (getsSpan) {
      top = top.push(notedAdvice, null, null);
      top.open(function.entry(), function.method(), notedMark, false);
    }
  }

  boolean isInCall() {
    return top != outside || noted != null;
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

  void readApplicationSpan() {
    spans.read(currentSpan);
  }
}
