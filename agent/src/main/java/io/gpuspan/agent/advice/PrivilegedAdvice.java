package io.gpuspan.agent.advice;

import org.jspecify.annotations.Nullable;

/** Runs other advice with our {@link Privileges}, since the application is on its stack. */
final class PrivilegedAdvice extends Advice {
  private final Advice advice;

  private PrivilegedAdvice(Advice advice) {
    super(NOTHING, NOTHING);
    this.advice = advice;
  }

  /** Its result type keeps this class from loading in a JVM without a Security Manager. */
  static Advice around(Advice advice) {
    return new PrivilegedAdvice(advice);
  }

  @Override
  protected void enter(Call call) {
    Privileges.get(
        () -> {
          advice.enter(call);
          return call;
        });
  }

  @Override
  protected void returned(Call call, long result) {
    Privileges.get(
        () -> {
          advice.returned(call, result);
          return call;
        });
  }

  @Override
  protected @Nullable Object returned(Call call, @Nullable Object result) {
    return Privileges.<@Nullable Object>get(() -> advice.returned(call, result));
  }

  @Override
  protected void threw(Call call, Throwable thrown) {
    Privileges.run(() -> advice.threw(call, thrown));
  }
}
