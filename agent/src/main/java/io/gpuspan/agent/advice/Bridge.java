package io.gpuspan.agent.advice;

import org.jspecify.annotations.Nullable;

/**
 * All that rewritten code calls. The build renames this class to {@code java.lang.GpuspanBridge}
 * and start-up defines it in the boot loader, so it may refer to nothing but the JDK.
 *
 * <p>What runs before a call may overflow the stack, as the call itself might. What runs after it
 * must not, or the application would take a success for a failure. So it catches that at once, in
 * less stack than was there before the call. The advice stays out of line, or it would enlarge the
 * frame of each compiled caller.
 */
@SuppressWarnings("NullAway.Init") // installed before any class is rewritten
public abstract class Bridge {
  /** In place of a result that is an object. */
  protected static final Object NUMBER = new Object();

  protected static final Object NO_RESULT = new Object();

  /** Changes when the stack had no room for an exit, on any thread. */
  protected static int lostExits;

  private static Bridge installed;

  protected Bridge() {}

  protected static void install(Bridge bridge) {
    installed = bridge;
  }

  /** Announces the call that comes next. */
  @DontInline
  public static void mark(long mark) {
    installed.onMark(mark);
  }

  /** Says that the announced call is over. */
  public static void unmark() {
    try {
      mark(0);
    } catch (StackOverflowError e) {
      lostExits++;
    }
  }

  /** Begins a call. One of the three {@code exit} methods must follow, however it ends. */
  @DontInline
  public static void enter(@Nullable Object first, @Nullable Object second, int advice) {
    installed.onEnter(first, second, advice);
  }

  /** Ends a call whose result is of no interest. */
  public static void exit(@Nullable Throwable thrown, int advice) {
    try {
      leave(thrown, NO_RESULT, 0, advice);
    } catch (StackOverflowError e) {
      lostExits++;
    }
  }

  public static void exit(@Nullable Throwable thrown, long result, int advice) {
    try {
      leave(thrown, NUMBER, result, advice);
    } catch (StackOverflowError e) {
      lostExits++;
    }
  }

  /** Returns the result, or what the advice puts in its place. */
  public static @Nullable Object exit(
      @Nullable Throwable thrown, @Nullable Object result, int advice) {
    try {
      return leave(thrown, result, 0, advice);
    } catch (StackOverflowError e) {
      lostExits++;
      return result;
    }
  }

  /** Enters and exits at once, for advice that only takes note of two values. */
  public static void tell(@Nullable Object first, @Nullable Object second, int advice) {
    try {
      pass(first, second, advice);
    } catch (StackOverflowError e) {
      lostExits++;
    }
  }

  /** Receives what a template has thrown, in place of the application. */
  public static void failed(Throwable cause) {
    try {
      installed.abandon(cause);
    } catch (StackOverflowError e) {
      lostExits++;
    }
  }

  @DontInline
  private static void pass(@Nullable Object first, @Nullable Object second, int advice) {
    installed.onTell(first, second, advice);
  }

  @DontInline
  private static @Nullable Object leave(
      @Nullable Throwable thrown, @Nullable Object result, long number, int advice) {
    return installed.onExit(thrown, result, number, advice);
  }

  protected abstract void abandon(Throwable cause);

  protected abstract void onMark(long mark);

  protected abstract void onEnter(@Nullable Object first, @Nullable Object second, int advice);

  protected abstract void onTell(@Nullable Object first, @Nullable Object second, int advice);

  protected abstract @Nullable Object onExit(
      @Nullable Throwable thrown, @Nullable Object result, long number, int advice);
}
