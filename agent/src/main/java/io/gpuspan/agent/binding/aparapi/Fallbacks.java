package io.gpuspan.agent.binding.aparapi;

import io.gpuspan.agent.advice.Advice;
import io.gpuspan.agent.advice.Call;
import io.gpuspan.agent.advice.Getter;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Notices;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Tells a fallback to Java threads from the user's wish to run there, and finds its reason. Aparapi
 * gives the reason once and then goes straight to Java: for the kernel's whole class when it picks
 * devices itself, and for the one kernel when it was given an execution mode.
 */
final class Fallbacks {
  private static final String NO_LIBRARY =
      "Aparapi's native library or libOpenCL could not be loaded";
  private static final String NO_DEVICE = "no OpenCL device was found";

  /** In place of a reason: the application has set the mode that the kernel is in. */
  private static final String CHOSEN = "";

  private static final Getter MODE = new Getter("com.aparapi.Kernel", "getExecutionMode");
  private static final Getter TYPE = new Getter("com.aparapi.device.Device", "getType");

  private static final Map<Object, String> LAST_FAILURE_OF_CLASS = weakMap();
  private static final Map<Object, String> REASON_OF_CLASS = weakMap();
  private static final Map<Object, String> REASON_OF_KERNEL = weakMap();

  /** Sees the device that is given up, and the exception. */
  static final Advice DEVICE_FAILED =
      new Advice(0, 2) {
        @Override
        protected void enter(Call call) throws ReflectiveOperationException {
          Object kernel = KernelAdvice.enclosingKernel(call);
          if (kernel != null && !isAlternativeAlgorithm(call.first())) {
            failed(kernel, (Exception) call.second());
          }
        }
      };

  /** Sees the Java device that is about to run the kernel. */
  static final Advice RUNS_IN_JAVA =
      new Advice(1, Advice.NOTHING) {
        @Override
        protected void enter(Call call) throws ReflectiveOperationException {
          Object kernel = KernelAdvice.enclosingKernel(call);
          String reason = kernel == null ? null : reason(kernel, call.first());
          if (reason != null && !reason.equals(CHOSEN)) {
            call.put(Keys.FALLBACK_REASON, reason);
            if (reason.equals(NO_LIBRARY)) { // no native hook can have noticed
              Notices.once(
                  "no OpenCL", "no OpenCL: " + reason + ", so kernels run on Java threads");
            }
          }
        }
      };

  static final Advice DEVICES_CHOSEN =
      new Advice(0, Advice.NOTHING) {
        @Override
        protected void enter(Call call) {
          if (call.first() != null) {
            REASON_OF_CLASS.remove(call.first().getClass());
          }
        }
      };

  static final Advice MODE_CHOSEN =
      new Advice(Advice.THIS, Advice.NOTHING) {
        @Override
        protected void enter(Call call) {
          REASON_OF_KERNEL.put(call.first(), CHOSEN);
        }
      };

  private Fallbacks() {}

  private static void failed(Object kernel, @Nullable Exception cause)
      throws ReflectiveOperationException {
    Class<?> type = kernel.getClass();
    // Aparapi passes no exception when the class has already failed to translate.
    String reason =
        cause == null
            ? LAST_FAILURE_OF_CLASS.getOrDefault(type, "the kernel does not translate to OpenCL")
            : describe(cause);
    LAST_FAILURE_OF_CLASS.put(type, reason);
    if (picksDevices(kernel)) {
      REASON_OF_CLASS.put(type, reason);
    } else {
      REASON_OF_KERNEL.put(kernel, reason);
    }
  }

  private static @Nullable String reason(Object kernel, @Nullable Object device)
      throws ReflectiveOperationException {
    Class<?> type = kernel.getClass();
    if (!picksDevices(kernel)) {
      String reason = REASON_OF_KERNEL.get(kernel);
      // Without OpenCL, Aparapi silently overrules a mode that a system property asks for.
      return reason == null && propertyAsksForOpenCl() && !hasLibrary(type) ? NO_LIBRARY : reason;
    }
    // In Aparapi's own order of devices this one comes right after those of OpenCL.
    if (isAlternativeAlgorithm(device) && !REASON_OF_CLASS.containsKey(type) && !hasDevice(type)) {
      REASON_OF_CLASS.put(type, hasLibrary(type) ? NO_DEVICE : NO_LIBRARY);
    }
    return REASON_OF_CLASS.get(type);
  }

  private static String describe(Exception cause) {
    String message = cause.getMessage();
    boolean isAparapis = cause.getClass().getName().startsWith("com.aparapi.");
    return isAparapis && message != null ? message.strip() : cause.toString();
  }

  private static boolean picksDevices(Object kernel) throws ReflectiveOperationException {
    return MODE.of(kernel).toString().equals("AUTO");
  }

  private static boolean isAlternativeAlgorithm(@Nullable Object device)
      throws ReflectiveOperationException {
    return device != null && TYPE.of(device).toString().equals("ALT");
  }

  private static boolean propertyAsksForOpenCl() {
    String modes = System.getProperty("com.aparapi.executionMode", "").toUpperCase(Locale.ROOT);
    return modes.startsWith("GPU") || modes.startsWith("CPU") || modes.startsWith("ACC");
  }

  private static boolean hasLibrary(Class<?> kernel) throws ReflectiveOperationException {
    return (Boolean)
        sibling(kernel, "internal.opencl.OpenCLLoader").getMethod("isOpenCLAvailable").invoke(null);
  }

  private static boolean hasDevice(Class<?> kernel) throws ReflectiveOperationException {
    Object devices =
        sibling(kernel, "device.OpenCLDevice")
            .getMethod("listDevices", sibling(kernel, "device.Device$TYPE"))
            .invoke(null, (Object) null);
    return !((List<?>) devices).isEmpty();
  }

  /** Finds a class in the copy of Aparapi that a kernel extends. */
  private static Class<?> sibling(Class<?> kernel, String name) throws ClassNotFoundException {
    ClassLoader aparapi = MODE.get(kernel).getDeclaringClass().getClassLoader();
    return Class.forName("com.aparapi." + name, true, aparapi);
  }

  private static Map<Object, String> weakMap() {
    return Collections.synchronizedMap(new WeakHashMap<>());
  }
}
