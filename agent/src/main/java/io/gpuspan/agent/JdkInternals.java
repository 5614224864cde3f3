package io.gpuspan.agent;

import io.gpuspan.hooks.NativeHooks;
import io.gpuspan.model.Notices;
import java.lang.instrument.Instrumentation;
import java.lang.module.ModuleDescriptor;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import jdk.internal.access.JavaLangAccess;
import jdk.internal.access.SharedSecrets;

/**
 * The two things for which Java code of ours uses the JDK's internals. Any release may change
 * those, so each fails alone and says what that costs. The internal package is exported to the
 * private class loader alone, never to the application.
 */
final class JdkInternals {
  private static final Module OURS = JdkInternals.class.getModule();
  private static final String ACCESS = "jdk.internal.access";

  /** The packages that load a native library or declare native methods. */
  private static final Set<String> NATIVE_PACKAGES = Set.of("io.gpuspan.hooks", "com.sun.jna");

  /**
   * The JDK runs ten slots in turn: 0 restores the console, 1 runs the application's hooks and
   * waits for them, and 2 deletes files. This one is far from both the next that the JDK would take
   * and the last, which another agent would.
   */
  private static final int SHUTDOWN_SLOT = 7;

  private final Instrumentation instrumentation;

  JdkInternals(Instrumentation instrumentation) {
    this.instrumentation = instrumentation;
  }

  /**
   * Has the exiting thread run the hook after the application's own hooks have ended. Returns false
   * if this JDK cannot, or the slot is taken.
   */
  boolean runAfterShutdownHooks(Runnable hook) {
    try {
      quickAccess().registerShutdownHook(SHUTDOWN_SLOT, false, hook);
      return true;
    } catch (LinkageError | InternalError | RuntimeException e) {
      Notices.once(
          "shutdown slot",
          "this JVM cannot end tracing last ("
              + e
              + "), so GPU work in shutdown hooks may be missed");
      return false;
    }
  }

  /**
   * Lets our own code use JNI without the warning of Java 24 and later. All unnamed modules share
   * one permission, so the packages that need it get a named module. Call it before they load.
   *
   * <p>A {@link ModuleLayer} could do the same, but resolving one loads 170 more classes.
   */
  void enableNativeAccess() {
    if (Runtime.version().feature() < 24) {
      return;
    }
    try {
      JavaLangAccess access = access();
      Module module = access.defineModule(OURS.getClassLoader(), descriptor(), null);
      Set<Module> reads = new HashSet<>(ModuleLayer.boot().modules());
      reads.add(OURS);
      instrumentation.redefineModule(module, reads, Map.of(), Map.of(), Set.of(), Map.of());
      enable(access, module);
    } catch (LinkageError | ReflectiveOperationException | RuntimeException e) {
      Notices.once(
          "native access",
          "this JVM cannot give gpuspan native access ("
              + e
              + "), so it may warn of that or refuse it");
    }
  }

  private static ModuleDescriptor descriptor() {
    return ModuleDescriptor.newOpenModule("io.gpuspan").packages(NATIVE_PACKAGES).build();
  }

  /** The method returns nothing since Java 26. Reflection ignores that, but is slower to start. */
  private static void enable(JavaLangAccess access, Module module)
      throws ReflectiveOperationException {
    try {
      access.addEnableNativeAccess(module);
    } catch (NoSuchMethodError compiledForAnother) {
      JavaLangAccess.class.getMethod("addEnableNativeAccess", Module.class).invoke(access, module);
    }
  }

  /** Asks the native library first, which is quicker. */
  private JavaLangAccess quickAccess() {
    try {
      NativeHooks.export(Object.class.getModule(), ACCESS, OURS);
      return SharedSecrets.getJavaLangAccess();
    } catch (LinkageError unavailable) {
      return access();
    }
  }

  private JavaLangAccess access() {
    Map<String, Set<Module>> exports = Map.of(ACCESS, Set.of(OURS));
    instrumentation.redefineModule(
        Object.class.getModule(), Set.of(), exports, Map.of(), Set.of(), Map.of());
    return SharedSecrets.getJavaLangAccess();
  }
}
