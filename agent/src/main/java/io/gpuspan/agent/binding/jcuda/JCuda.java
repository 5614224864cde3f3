package io.gpuspan.agent.binding.jcuda;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.binding.FunctionAdvice;
import io.gpuspan.agent.binding.HandleAdvice;
import io.gpuspan.agent.instrument.Binding;
import io.gpuspan.agent.instrument.Member;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Advises the public functions of {@code JCudaDriver} and {@code JCuda}. */
public final class JCuda extends Binding {
  public JCuda() {
    super(
        List.of(
            "jcuda/driver/JCudaDriver",
            "jcuda/runtime/JCuda",
            "jcuda/NativePointerObject",
            "jcuda/Pointer",
            "jcuda/driver/CUdeviceptr"),
        "jcuda.driver.JCudaDriver",
        "jcuda.runtime.JCuda");
  }

  /** Each function wraps a native method, one of which is public by accident. */
  @Override
  public @Nullable Advice advise(Member method) {
    if (!method.simpleOwner().startsWith("JCuda")) {
      return HandleAdvice.ofHandle(method);
    }
    if (!method.isPublic() || method.isNative() || !method.descriptor().endsWith(")I")) {
      return null;
    }
    Advice advice = FunctionAdvice.of("jcuda", method);
    // Only memory: the handles of streams and events are copied from one API's type to the other's.
    boolean allocates =
        method.name().startsWith("cuMemAlloc") || method.name().startsWith("cudaMalloc");
    return allocates ? HandleAdvice.fillingIn(advice) : advice;
  }
}
