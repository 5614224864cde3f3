package io.gpuspan.agent.binding.ffm;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.Call;
import io.gpuspan.agent.binding.FunctionAdvice;
import io.gpuspan.agent.binding.Segments;
import io.gpuspan.model.api.GpuApi;
import java.lang.invoke.MethodHandle;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;

/** Remembers the addresses of GPU functions, to know their downcall handles when they are made. */
final class Downcalls {
  private static final Map<Long, String> NAME_AT = new ConcurrentHashMap<>();

  static final Advice LINKED =
      new Advice(0, Advice.NOTHING) {
        @Override
        public boolean replacesResult() {
          return true;
        }

        @Override
        protected @Nullable Object returned(Call call, @Nullable Object result)
            throws ReflectiveOperationException {
          String name = NAME_AT.isEmpty() ? null : NAME_AT.get(Segments.address(call.first()));
          if (name == null || !(result instanceof MethodHandle handle)) {
            return result;
          }
          String descriptor = handle.type().toMethodDescriptorString();
          Advice advice = FunctionAdvice.of("ffm", name, descriptor);
          return advice == null ? handle : AdvisedHandle.of(handle, advice);
        }
      };

  static final Advice CRITICAL =
      new Advice() {
        @Override
        protected void enter(Call call) {
          call.expectCriticalDowncalls();
        }
      };

  private Downcalls() {}

  /** Returns the advice for a method that finds a symbol by its last parameter. */
  static Advice found(String descriptor) {
    return new Advice(Type.getArgumentCount(descriptor) - 1, Advice.NOTHING) {
      @Override
      protected @Nullable Object returned(Call call, @Nullable Object result) {
        if (call.first() instanceof String name
            && result instanceof Optional<?> symbol
            && symbol.isPresent()) {
          remember(name, symbol.get());
        }
        return result;
      }
    };
  }

  private static void remember(String name, Object symbol) {
    if (GpuApi.of(name) != null) {
      NAME_AT.put(Segments.address(symbol), name);
    } else if (!NAME_AT.isEmpty()) {
      // Another library may have taken the place of one that was unloaded.
      NAME_AT.remove(Segments.address(symbol));
    }
  }
}
