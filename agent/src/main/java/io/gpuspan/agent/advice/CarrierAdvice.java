package io.gpuspan.agent.advice;

/**
 * Tells the hooks for how long a carrier's native calls are those of a virtual thread's Java call.
 * It does not run on platform threads.
 */
public final class CarrierAdvice extends Advice {
  /** For a native method inside a call that may park. Only while it runs is the carrier certain. */
  public static final Advice NATIVE_CALL = new CarrierAdvice(true);

  /** For a method that can block in Java code, near the end of a call that otherwise cannot. */
  public static final Advice MAY_PARK = new CarrierAdvice(false);

  private final boolean keepsCarrier;

  private CarrierAdvice(boolean keepsCarrier) {
    this.keepsCarrier = keepsCarrier;
  }

  @Override
  protected void enter(Call call) {
    Call enclosing = call.enclosing();
    if (keepsCarrier) {
      call.attach();
    } else if (enclosing != null) {
      enclosing.detach();
    }
  }
}
