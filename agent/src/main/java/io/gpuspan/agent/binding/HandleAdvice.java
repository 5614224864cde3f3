package io.gpuspan.agent.binding;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.Call;
import io.gpuspan.agent.instrument.Member;
import io.gpuspan.hooks.Handles;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Advice for a function that makes a GPU object, in a binding whose handles are Java objects. */
public final class HandleAdvice extends Advice {
  /** With these, an application can use or free an object after it has dropped the handle. */
  private static final Set<String> COPIERS =
      Set.of("getNativePointer", "withByteOffset", "getByteBuffer");

  private static final Advice COPIES =
      new Advice(THIS, NOTHING) {
        @Override
        public boolean runsAtReturn() {
          return true;
        }

        @Override
        protected void enter(Call call) {
          Object handle = call.first();
          if (handle != null) {
            Handles.distrust(handle.getClass());
          }
        }
      };

  private final FunctionAdvice function;

  private HandleAdvice(FunctionAdvice function, int first) {
    super(first, NOTHING);
    this.function = function;
  }

  /** Adds to the advice of a function that returns its handle. */
  public static @Nullable Advice returning(@Nullable Advice advice) {
    return advice instanceof FunctionAdvice own ? new HandleAdvice(own, own.first()) : advice;
  }

  /** Adds to the advice of a function that fills in its first argument, and returns a status. */
  public static @Nullable Advice fillingIn(@Nullable Advice advice) {
    return advice instanceof FunctionAdvice own ? new HandleAdvice(own, 0) : advice;
  }

  /** Returns the advice for a method of a handle's own class. */
  public static @Nullable Advice ofHandle(Member method) {
    return COPIERS.contains(method.name()) ? COPIES : null;
  }

  @Override
  protected void enter(Call call) {
    Handles.expect();
    function.enter(call);
  }

  @Override
  protected void returned(Call call, long status) throws ReflectiveOperationException {
    function.returned(call, status);
    watch(status == 0 ? call.first() : null);
  }

  @Override
  protected @Nullable Object returned(Call call, @Nullable Object result)
      throws ReflectiveOperationException {
    function.returned(call, result);
    watch(result);
    return result;
  }

  @Override
  protected void threw(Call call, Throwable thrown) {
    function.threw(call, thrown);
  }

  private static void watch(@Nullable Object handle) {
    if (handle != null) {
      Handles.watch(handle);
    }
  }
}
