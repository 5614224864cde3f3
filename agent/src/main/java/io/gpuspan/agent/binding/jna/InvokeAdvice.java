package io.gpuspan.agent.binding.jna;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.Call;
import io.gpuspan.agent.advice.Getter;
import io.gpuspan.agent.binding.FunctionAdvice;
import io.gpuspan.model.api.GpuApi;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** For the method of {@code Function} that its other methods and all mapped interfaces call. */
final class InvokeAdvice extends Advice {
  static final Advice ADVICE = new InvokeAdvice();

  private static final int ARGUMENTS = 3;
  private static final Getter NAME = new Getter("com.sun.jna.Function", "getName");

  private final Map<String, FunctionAdvice> byName = new ConcurrentHashMap<>();

  private InvokeAdvice() {
    super(THIS, ARGUMENTS);
  }

  @Override
  protected void enter(Call call) throws ReflectiveOperationException {
    FunctionAdvice advice = adviceFor(call);
    if (advice != null) {
      advice.enter(call, true); // converting arguments takes locks and runs the caller's code
    }
  }

  @Override
  protected @Nullable Object returned(Call call, @Nullable Object result)
      throws ReflectiveOperationException {
    FunctionAdvice advice = call.entry() == null ? null : adviceFor(call);
    if (advice != null) {
      Object last =
          call.second() instanceof Object[] all && all.length > 0 ? all[all.length - 1] : null;
      advice.returned(call, result, last);
    }
    return result;
  }

  private @Nullable FunctionAdvice adviceFor(Call call) throws ReflectiveOperationException {
    String name = (String) NAME.of(call.first());
    if (GpuApi.of(name) == null) {
      return null;
    }
    FunctionAdvice advice = byName.get(name);
    if (advice == null) {
      advice = FunctionAdvice.of("jna", "JNA", name, "()V");
      byName.put(name, advice);
    }
    return advice;
  }
}
