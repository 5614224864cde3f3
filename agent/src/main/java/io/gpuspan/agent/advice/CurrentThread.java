package io.gpuspan.agent.advice;

import org.jspecify.annotations.Nullable;

/**
 * Calls {@code Thread.isVirtual}, which is newer than the Java that the agent is compiled for. All
 * threads of a class give the same answer, so only the first is asked.
 */
final class CurrentThread extends ClassValue<Boolean> {
  private static final boolean MAY_BE_VIRTUAL = Runtime.version().feature() >= 19;
  private static final CurrentThread IS_VIRTUAL = new CurrentThread();
  private static final Module BASE = Thread.class.getModule();

  /** Once it is known. */
  private static @Nullable Class<?> virtualType;

  private CurrentThread() {}

  /** Each advised call asks three times, so few threads get as far as the look-up. */
  static boolean isVirtual() {
    Class<?> type = Thread.currentThread().getClass();
    if (!MAY_BE_VIRTUAL || type == Thread.class) {
      return false;
    }
    return type == virtualType || (type.getModule() == BASE && IS_VIRTUAL.get(type));
  }

  @Override
  protected Boolean computeValue(Class<?> type) {
    try {
      boolean answer = (Boolean) Thread.class.getMethod("isVirtual").invoke(Thread.currentThread());
      if (answer) {
        virtualType = type;
      }
      return answer;
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
