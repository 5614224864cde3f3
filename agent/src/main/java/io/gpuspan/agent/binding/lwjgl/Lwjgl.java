package io.gpuspan.agent.binding.lwjgl;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.binding.FunctionAdvice;
import io.gpuspan.agent.instrument.Binding;
import io.gpuspan.agent.instrument.Member;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Advises the public functions of every class in {@code org.lwjgl.opencl}. */
public final class Lwjgl extends Binding {
  private static final String SET_ARGUMENT = "clSetKernelArg";

  public Lwjgl() {
    super(List.of(), "org.lwjgl.opencl", "org.lwjgl.system");
  }

  @Override
  public boolean advises(String className) {
    return className.startsWith("org/lwjgl/opencl/");
  }

  @Override
  public @Nullable Advice advise(Member method) {
    return method.isPublic() && method.isStatic()
        ? FunctionAdvice.of("lwjgl", method, function(method.name()))
        : null;
  }

  /** Maps the raw {@code nclFinish} and the typed {@code clSetKernelArg1i} to their functions. */
  private static String function(String method) {
    if (method.startsWith(SET_ARGUMENT) && method.length() == SET_ARGUMENT.length() + 2) {
      return SET_ARGUMENT;
    }
    return method.startsWith("ncl") ? method.substring(1) : method;
  }

  @Override
  public boolean marks(Member callee) {
    return advises(callee.owner()) && callee.name().startsWith("ncl");
  }
}
