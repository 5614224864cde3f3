package io.gpuspan.agent.binding.jna;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.Call;
import io.gpuspan.agent.advice.PlainFunction;
import io.gpuspan.agent.binding.FunctionAdvice;
import io.gpuspan.agent.instrument.Binding;
import io.gpuspan.agent.instrument.Member;
import io.gpuspan.model.api.GpuApi;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * For a native method named after a GPU function, in a class that does not call JNA. Its calls get
 * spans once another class has registered it with JNA, and never if it is plain JNI.
 */
final class DirectAdvice extends Advice {
  private static final Set<String> REGISTERED = ConcurrentHashMap.newKeySet();
  private static final Map<String, Advice> SHARED = new ConcurrentHashMap<>();

  /** If JNA came from an AOT cache, so did the callers, which can then get no advice. */
  static volatile boolean jnaLoadedEarly;

  static final Advice REGISTER =
      new Advice(0, NOTHING) {
        @Override
        protected void enter(Call call) {
          if (call.first() instanceof Class<?> type) {
            REGISTERED.add(type.getName().replace('.', '/'));
            if (jnaLoadedEarly && mapsGpuFunction(type)) {
              Binding.tooLate("JNA", "the methods of " + type.getName() + " may get no java spans");
            }
          }
        }
      };

  private final String owner;
  private final FunctionAdvice function;

  private DirectAdvice(String owner, FunctionAdvice function) {
    super(function.first(), function.second());
    this.owner = owner;
    this.function = function;
  }

  static @Nullable Advice of(Member callee, boolean registersItself) {
    // The advice goes on a static method, whose first parameter is the receiver.
    String descriptor = callee.descriptor();
    String wrapper = callee.isStatic() ? descriptor : "(L_;" + descriptor.substring(1);
    FunctionAdvice function = FunctionAdvice.of("jna", callee.name(), wrapper);
    if (function == null || registersItself) {
      return function;
    }
    String key = callee.owner() + "." + callee.name() + descriptor;
    SHARED.putIfAbsent(key, new DirectAdvice(callee.owner(), function));
    return SHARED.get(key);
  }

  private static boolean mapsGpuFunction(Class<?> type) {
    for (Method method : type.getDeclaredMethods()) {
      if (Modifier.isNative(method.getModifiers()) && GpuApi.of(method.getName()) != null) {
        return true;
      }
    }
    return false;
  }

  @Override
  protected @Nullable PlainFunction asPlainFunction(
      @Nullable Object first, @Nullable Object second) {
    return REGISTERED.contains(owner) ? function.asPlainFunction(first, second) : null;
  }

  @Override
  protected void enter(Call call) {
    if (REGISTERED.contains(owner)) {
      function.enter(call);
    } else {
      call.attach();
    }
  }

  @Override
  protected void returned(Call call, long result) throws ReflectiveOperationException {
    if (call.entry() != null) {
      function.returned(call, result);
    }
  }

  @Override
  protected @Nullable Object returned(Call call, @Nullable Object result)
      throws ReflectiveOperationException {
    return call.entry() == null ? result : function.returned(call, result);
  }
}
