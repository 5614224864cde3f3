package io.gpuspan.agent.advice;

/**
 * For a method that changes the thread's span. An application pays for it whether or not it uses a
 * GPU, so {@link ThreadCalls} does its work without a {@link Call}.
 */
public final class ScopeAdvice extends Advice {
  public static final Advice ADVICE = new ScopeAdvice();

  /** For where a framework turns the thread to another request, whose scopes stay open. */
  public static final Advice DISPATCH = new ScopeAdvice();

  private ScopeAdvice() {}

  @Override
  public boolean runsAtReturn() {
    return true;
  }
}
