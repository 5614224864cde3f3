package io.gpuspan.agent.advice;

/**
 * Advice for a method that can block in Java code, near the end of a call that otherwise cannot. A
 * virtual thread may lose its carrier there, whose native calls are then no longer its own.
 */
public final class MayPark extends Advice {
  public static final Advice ADVICE = new MayPark();

  @Override
  protected void enter(Call call) {
    Call enclosing = call.enclosing();
    if (enclosing != null) {
      enclosing.detach();
    }
  }
}
