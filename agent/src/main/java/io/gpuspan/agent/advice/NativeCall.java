package io.gpuspan.agent.advice;

/**
 * Advice for a native method inside a call that may park. A virtual thread keeps its carrier only
 * while the native method runs, so only then can the carrier's native calls be counted as its own.
 */
public final class NativeCall extends Advice {
  public static final Advice ADVICE = new NativeCall();

  @Override
  protected void enter(Call call) {
    call.attach();
  }
}
