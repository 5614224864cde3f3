package io.gpuspan.agent.binding.ffm;

import static java.lang.invoke.MethodHandles.dropArguments;
import static java.lang.invoke.MethodHandles.foldArguments;
import static java.lang.invoke.MethodHandles.insertArguments;
import static java.lang.invoke.MethodType.methodType;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.Bridge;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** Puts advice around a method handle, keeping its type. */
final class AdvisedHandle {
  private AdvisedHandle() {}

  static MethodHandle of(MethodHandle target, Advice advice) throws ReflectiveOperationException {
    MethodHandle guarded =
        MethodHandles.tryFinally(target, cleanup(target.type().returnType(), advice.id()));
    MethodHandle enter =
        bridge("enter", methodType(void.class, Object.class, Object.class), advice.id());
    MethodType type = target.type();
    enter = dropArguments(enter, 2, type.parameterList());
    enter = foldArguments(enter, 1, parameter(type, advice.second()));
    return foldArguments(guarded, foldArguments(enter, parameter(type, advice.first())));
  }

  /** Returns a handle that picks one of the parameters, as {@link Advice} would get it. */
  private static MethodHandle parameter(MethodType all, int index) {
    MethodType picks = all.changeReturnType(Object.class);
    if (index < 0 || all.parameterType(index) == long.class) {
      return MethodHandles.empty(picks);
    }
    MethodType takesIt = methodType(Object.class, all.parameterType(index));
    return MethodHandles.permuteArguments(
        MethodHandles.identity(Object.class).asType(takesIt), picks, index);
  }

  private static MethodHandle cleanup(Class<?> result, int advice)
      throws ReflectiveOperationException {
    if (result == void.class) {
      return bridge("exit", methodType(void.class, Throwable.class), advice);
    }
    MethodType exit =
        result == int.class || result == long.class
            ? methodType(void.class, Throwable.class, long.class)
            : methodType(Object.class, Throwable.class, Object.class);
    return foldArguments(
        dropArguments(MethodHandles.identity(result), 0, Throwable.class),
        bridge("exit", exit, advice).asType(methodType(void.class, Throwable.class, result)));
  }

  /** Finds a method of the bridge, and fills in its last parameter. */
  private static MethodHandle bridge(String name, MethodType type, int advice)
      throws ReflectiveOperationException {
    MethodHandle method =
        MethodHandles.lookup().findStatic(Bridge.class, name, type.appendParameterTypes(int.class));
    return insertArguments(method, type.parameterCount(), advice);
  }
}
