package io.gpuspan.agent.advice;

import org.jspecify.annotations.Nullable;

/**
 * For a method that tells whom the work of one of the application's spans is for. It always runs,
 * since a capture may begin in the middle of any request.
 */
abstract class FactAdvice extends Advice {
  FactAdvice(int first, int second) {
    super(first, second);
  }

  /**
   * Runs if it {@link #runsAtReturn}, without a {@link Call}. It may be inside one: {@code top}.
   */
  final void tell(Call top, @Nullable Object subject, @Nullable Object given) {
    try {
      if (subject != null) {
        note(top, subject, given);
      }
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  abstract void note(Call top, Object subject, @Nullable Object given) throws Throwable;

  /** A method handle may throw anything, and the dispatcher goes by the kind. */
  static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return thrown instanceof RuntimeException e ? e : new IllegalStateException(thrown);
  }
}
