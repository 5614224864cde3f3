package io.gpuspan.agent.binding.jocl;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.CarrierAdvice;
import io.gpuspan.agent.binding.FunctionAdvice;
import io.gpuspan.agent.binding.HandleAdvice;
import io.gpuspan.agent.instrument.Binding;
import io.gpuspan.agent.instrument.Member;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Advises the public functions of {@code org.jocl.CL}. */
public final class Jocl extends Binding {
  public Jocl() {
    super(List.of("org/jocl/CL", "org/jocl/NativePointerObject"), "org.jocl.CL");
  }

  @Override
  public @Nullable Advice advise(Member method) {
    if (method.name().equals("scheduleReferenceRelease")) {
      return CarrierAdvice.MAY_PARK; // a transfer that does not block hands a task to an executor
    }
    if (!method.owner().equals("org/jocl/CL")) {
      return method.isPublic() ? HandleAdvice.ofHandle(method) : null;
    }
    Advice advice = method.isPublic() ? FunctionAdvice.of("jocl", method) : null;
    return method.descriptor().contains(")Lorg/jocl/cl_") ? HandleAdvice.returning(advice) : advice;
  }
}
