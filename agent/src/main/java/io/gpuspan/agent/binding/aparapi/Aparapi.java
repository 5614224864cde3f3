package io.gpuspan.agent.binding.aparapi;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.CarrierAdvice;
import io.gpuspan.agent.instrument.Binding;
import io.gpuspan.agent.instrument.Member;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The table of Aparapi's methods. */
public final class Aparapi extends Binding {
  private static final String ROOT = "com/aparapi/";
  private static final String KERNEL = ROOT + "Kernel";
  private static final String RUNNER = ROOT + "internal/kernel/KernelRunner";
  private static final String MANAGER = ROOT + "internal/kernel/KernelManager";
  private static final String RUNNER_JNI = ROOT + "internal/jni/KernelRunnerJNI";
  private static final String OPENCL_JNI = ROOT + "internal/jni/OpenCLJNI";
  private static final String LOADER = ROOT + "internal/opencl/OpenCLLoader";
  private static final String UNPACKER = ROOT + "natives/NativeLoader";
  private static final String DEVICE = ROOT + "device/OpenCLDevice";
  private static final String BOUND_INTERFACE = DEVICE + "$OpenCLInvocationHandler";

  public Aparapi() {
    super(
        List.of(
            KERNEL,
            RUNNER,
            MANAGER,
            RUNNER_JNI,
            OPENCL_JNI,
            LOADER,
            UNPACKER,
            DEVICE,
            BOUND_INTERFACE),
        "com.aparapi.Kernel",
        "com.aparapi.device",
        "com.aparapi.internal");
  }

  @Override
  public @Nullable Advice advise(Member method) {
    return switch (method.owner() + "." + method.name()) {
      case KERNEL + ".execute" -> KernelAdvice.EXECUTE;
      case KERNEL + ".compile" -> KernelAdvice.COMPILE;
      case RUNNER + ".put" -> KernelAdvice.PUT;
      case RUNNER + ".get" -> KernelAdvice.GET;
      case KERNEL + ".dispose" -> KernelAdvice.DISPOSE;
      case RUNNER_JNI + ".buildProgramJNI" -> KernelAdvice.COMPILE_ON_FIRST_USE;
      case DEVICE + ".bind" -> InterfaceAdvice.BIND;
      case BOUND_INTERFACE + ".invoke" -> InterfaceAdvice.INVOKE;
      case RUNNER + ".fallBackToNextDevice" ->
          takesDeviceAndCause(method) ? Fallbacks.DEVICE_FAILED : null;
      case RUNNER + ".executeJava" -> Fallbacks.RUNS_IN_JAVA;
      case UNPACKER + ".load" -> Installation.LIBRARY_LOADS;
      case DEVICE + ".listDevices" -> Installation.DEVICES_LISTED;
      case LOADER + ".isOpenCLAvailable" -> Installation.LIBRARY_CHECKED;
      case MANAGER + ".setPreferredDevices" -> Fallbacks.DEVICES_CHOSEN;
      case KERNEL + ".setExecutionMode",
          KERNEL + ".setExecutionModeWithoutFallback",
          KERNEL + ".addExecutionModes" ->
          Fallbacks.MODE_CHOSEN;
      default -> method.isNative() ? CarrierAdvice.NATIVE_CALL : null;
    };
  }

  private static boolean takesDeviceAndCause(Member method) {
    return method.descriptor().startsWith("(L" + ROOT + "device/Device;")
        && method.descriptor().contains("Ljava/lang/Exception;Z");
  }

  /** A call names the application's own subclass, so only its result gives it away. */
  @Override
  public boolean marks(Member callee) {
    return callee.descriptor().endsWith(")L" + KERNEL + ";")
        && List.of("execute", "put", "get").contains(callee.name());
  }

  @Override
  public List<String> callerHints() {
    return List.of(")L" + KERNEL + ";");
  }
}
