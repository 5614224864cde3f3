package io.gpuspan.agent.binding.javacpp;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.binding.FunctionAdvice;
import io.gpuspan.agent.instrument.Binding;
import io.gpuspan.agent.instrument.Member;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Advises the functions of the presets' global classes, {@code OpenCL} and {@code cudart}. */
public final class JavaCpp extends Binding {
  private static final String OPENCL = "org/bytedeco/opencl/global/OpenCL";
  private static final String CUDA = "org/bytedeco/cuda/global/cudart";

  public JavaCpp() {
    super(
        List.of(OPENCL, CUDA), "org.bytedeco.opencl", "org.bytedeco.cuda", "org.bytedeco.javacpp");
  }

  @Override
  public @Nullable Advice advise(Member method) {
    // In the CUDA preset, what returns no status is a helper for the host, such as cuCmul.
    boolean reachesGpu = method.owner().equals(OPENCL) || method.descriptor().endsWith(")I");
    return method.isPublic() && reachesGpu ? FunctionAdvice.of("javacpp", method) : null;
  }
}
