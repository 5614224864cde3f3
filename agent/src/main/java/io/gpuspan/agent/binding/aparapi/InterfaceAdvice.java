package io.gpuspan.agent.binding.aparapi;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.Call;
import io.gpuspan.model.Operation;
import java.lang.reflect.Method;

/** Gives spans to interfaces that are bound to OpenCL source, one kernel to a method. */
final class InterfaceAdvice {
  static final Advice BIND =
      new Advice(0, Advice.NOTHING) {
        @Override
        protected void enter(Call call) {
          if (call.first() instanceof Class<?> type) {
            call.begin(
                EntryPoints.of(type).get("bind", Operation.BUILD, false, null), "bind", true);
          }
        }
      };

  static final Advice INVOKE =
      new Advice(0, 1) {
        @Override
        protected void enter(Call call) {
          if (call.first() != null && call.second() instanceof Method method) {
            begin(call, call.first().getClass(), method);
          }
        }
      };

  private InterfaceAdvice() {}

  private static void begin(Call call, Class<?> proxy, Method method) {
    String name = method.getName();
    Class<?> owner = method.getDeclaringClass();
    if (name.equals("dispose")) {
      EntryPoints entries = EntryPoints.of(proxy.getInterfaces()[0]);
      call.begin(entries.get(name, Operation.FREE, false, null), name, true);
    } else if (owner != Object.class && !owner.getName().equals("com.aparapi.opencl.OpenCL")) {
      call.begin(EntryPoints.of(owner).get(name, Operation.LAUNCH, true, name), name, true);
    }
  }
}
