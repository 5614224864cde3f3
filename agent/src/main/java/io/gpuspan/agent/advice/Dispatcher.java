package io.gpuspan.agent.advice;

import io.gpuspan.agent.context.ApplicationSpans;
import io.gpuspan.agent.context.CallSites;
import io.gpuspan.hooks.record.Transport;
import io.gpuspan.model.Notices;
import org.jspecify.annotations.Nullable;

/** Runs advice for the {@link Bridge}, and keeps whatever goes wrong from the application. */
public final class Dispatcher extends Bridge {
  private static final ThreadLocal<ThreadCalls> THREADS = new ThreadLocal<>();

  private final Transport transport;
  private final CallSites sites;
  private final ApplicationSpans spans;

  private Dispatcher(Transport transport, CallSites sites, ApplicationSpans spans) {
    this.transport = transport;
    this.sites = sites;
    this.spans = spans;
  }

  public static void install(Transport transport, CallSites sites, ApplicationSpans spans) {
    install(new Dispatcher(transport, sites, spans));
  }

  @Override
  protected void onMark(long mark) {
    try {
      calls().mark = mark;
    } catch (Throwable e) {
      abandon(e);
    }
  }

  @Override
  protected void onEnter(@Nullable Object first, @Nullable Object second, int advice) {
    try {
      ThreadCalls calls = calls();
      calls.top = calls.top.push(advice, first, second);
      Advice.withId(advice).enter(calls.top);
    } catch (Throwable e) {
      abandon(e);
    }
  }

  @Override
  protected void onReturn(long result, int advice) {
    try {
      ThreadCalls calls = calls();
      if (calls.top.isAdvisedBy(advice)) {
        Advice.withId(advice).returned(calls.top, result);
        calls.top = calls.top.pop();
      }
    } catch (Throwable e) {
      abandon(e);
    }
  }

  @Override
  protected @Nullable Object onReturn(@Nullable Object result, int advice) {
    try {
      ThreadCalls calls = calls();
      if (calls.top.isAdvisedBy(advice)) {
        Object replaced = Advice.withId(advice).returned(calls.top, result);
        calls.top = calls.top.pop();
        return replaced;
      }
    } catch (Throwable e) {
      abandon(e);
    }
    return result;
  }

  @Override
  protected void onEnd(@Nullable Throwable thrown, int advice) {
    try {
      ThreadCalls calls = calls();
      if (calls.top.isAdvisedBy(advice)) {
        if (thrown != null) {
          Advice.withId(advice).threw(calls.top, thrown);
        }
        calls.top = calls.top.pop();
      }
    } catch (Throwable e) {
      abandon(e);
    }
  }

  private ThreadCalls calls() {
    ThreadCalls calls = THREADS.get();
    if (calls == null) {
      calls = new ThreadCalls(transport, sites, spans);
      THREADS.set(calls);
    }
    return calls;
  }

  /** Forgets the thread's calls in progress. Their ends then match nothing, and get no span. */
  private void abandon(Throwable cause) {
    THREADS.remove();
    transport.detach();
    if (!(cause instanceof VirtualMachineError)) {
      Notices.once("advice", "a Java call could not be traced (" + cause + ")");
    }
  }
}
