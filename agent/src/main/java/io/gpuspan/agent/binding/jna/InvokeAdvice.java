package io.gpuspan.agent.binding.jna;

import com.sun.jna.Function;
import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.AdviceId;
import io.gpuspan.agent.advice.Bridge;
import io.gpuspan.agent.advice.Call;
import io.gpuspan.agent.advice.PlainFunction;
import io.gpuspan.agent.binding.FunctionAdvice;
import io.gpuspan.model.api.GpuApi;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import net.bytebuddy.asm.Advice.Argument;
import net.bytebuddy.asm.Advice.OnMethodEnter;
import net.bytebuddy.asm.Advice.This;
import org.jspecify.annotations.Nullable;

/**
 * For the method of {@code Function} that its other methods and all mapped interfaces call. It may
 * park, since converting arguments takes locks and runs the caller's code.
 */
final class InvokeAdvice extends Advice {
  static final Advice ADVICE = new InvokeAdvice();

  private static final Object[] NO_ARGUMENTS = {};

  static final class Template {
    @OnMethodEnter(suppress = Throwable.class)
    static void enter(
        @This Function function, @Argument(3) Object[] arguments, @AdviceId int advice) {
      Bridge.enter(function.getName(), arguments, advice);
    }
  }

  private final Map<String, FunctionAdvice> byName = new ConcurrentHashMap<>();

  private InvokeAdvice() {
    super(Template.class);
  }

  @Override
  protected @Nullable PlainFunction asPlainFunction(@Nullable Object name, @Nullable Object all) {
    FunctionAdvice advice = adviceFor(name);
    return advice == null ? null : advice.asPlainFunction(null, advice.waitArgument(array(all)));
  }

  @Override
  protected void enter(Call call) {
    FunctionAdvice advice = adviceFor(call.first());
    if (advice != null) {
      advice.enter(call, array(call.second()));
    }
  }

  @Override
  protected @Nullable Object returned(Call call, @Nullable Object result)
      throws ReflectiveOperationException {
    FunctionAdvice advice = call.entry() == null ? null : adviceFor(call.method());
    if (advice != null) {
      Object[] all = array(call.second());
      advice.returned(call, result, all.length == 0 ? null : all[all.length - 1]);
    }
    return result;
  }

  private static Object[] array(@Nullable Object arguments) {
    return arguments instanceof Object[] all ? all : NO_ARGUMENTS;
  }

  private @Nullable FunctionAdvice adviceFor(@Nullable Object function) {
    if (!(function instanceof String name) || name.isEmpty() || !GpuApi.isInitial(name.charAt(0))) {
      return null;
    }
    FunctionAdvice advice = byName.get(name);
    if (advice == null && GpuApi.of(name) != null) {
      advice = FunctionAdvice.of("jna", name, "()V");
      byName.put(name, advice);
    }
    return advice;
  }
}
