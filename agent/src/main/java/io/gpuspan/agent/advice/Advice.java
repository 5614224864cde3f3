package io.gpuspan.agent.advice;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Code that runs around a method. An instance is kept for good once it is in use, so share it among
 * all methods that it fits. Nothing that it throws reaches the application.
 */
public abstract class Advice {
  /** In place of a parameter's index: the method's receiver. */
  public static final int THIS = -1;

  /** In place of a parameter's index: null. */
  public static final int NOTHING = -2;

  /** In place of the second index: an array of the first two parameters, with any number boxed. */
  public static final int PAIR = -3;

  /** In place of the second index: an array of all parameters that are objects. */
  public static final int OBJECTS = -4;

  private static volatile Advice[] all = new Advice[256];
  private static int count;

  private final int first;
  private final int second;
  private final @Nullable Class<?> template;
  private volatile int id;

  /** For advice that needs no values. */
  protected Advice() {
    this(NOTHING, NOTHING, null);
  }

  /** Names the two values that {@link Call} offers. A boolean or an int arrives boxed. */
  protected Advice(int first, int second) {
    this(first, second, null);
  }

  /**
   * Has a template give the {@link Bridge} the two values: a class with a static method that has
   * the annotations of ByteBuddy's {@code Advice}. Its code is copied into the advised method, so
   * it can use the library's types, the JDK and the bridge, and nothing else.
   */
  protected Advice(Class<?> template) {
    this(NOTHING, NOTHING, template);
  }

  /** Goes by the template if there is one. */
  protected Advice(int first, int second, @Nullable Class<?> template) {
    this.first = first;
    this.second = second;
    this.template = template;
  }

  /**
   * Returns what a call with these values is, if it is no more than that. Then {@link #enter} may
   * not run, and the rest only after a failure, without the values.
   */
  protected @Nullable PlainFunction asPlainFunction(
      @Nullable Object first, @Nullable Object second) {
    return null;
  }

  /** Runs first. It gives the call a span with {@link Call#begin}, or leaves it without one. */
  protected void enter(Call call) throws ReflectiveOperationException {}

  /** Runs after a method that returns an int or a long. */
  protected void returned(Call call, long result) throws ReflectiveOperationException {}

  /** Runs after a method that returns an object. See {@link #replacesResult}. */
  protected @Nullable Object returned(Call call, @Nullable Object result)
      throws ReflectiveOperationException {
    return result;
  }

  /** Runs after a method that returns anything, or nothing. Only an object is passed on. */
  protected void finished(Call call, @Nullable Object result) {}

  protected void threw(Call call, Throwable thrown) {
    call.fail(thrown, false);
  }

  /** Whether {@link #enter} alone runs, as the method returns. That costs least. */
  public boolean runsAtReturn() {
    return false;
  }

  /** Whether the method's caller gets the object that {@code returned} gives back. */
  public boolean replacesResult() {
    return false;
  }

  public final @Nullable Class<?> template() {
    return template;
  }

  public final int first() {
    return first;
  }

  public final int second() {
    return second;
  }

  /** Returns the constant by which rewritten code names this advice to the {@link Bridge}. */
  public final int id() {
    int known = id;
    return known != 0 ? known : register(this);
  }

  private static synchronized int register(Advice advice) {
    if (advice.id == 0) {
      int id = ++count;
      Advice[] table = id < all.length ? all : Arrays.copyOf(all, 2 * id);
      table[id] = advice;
      all = table;
      advice.id = id;
    }
    return advice.id;
  }

  static Advice withId(int id) {
    return all[id];
  }
}
