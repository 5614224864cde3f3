package io.gpuspan.agent;

import io.gpuspan.agent.advice.Privileges;
import io.gpuspan.agent.binding.aparapi.Aparapi;
import io.gpuspan.agent.binding.brave.Brave;
import io.gpuspan.agent.binding.ffm.Ffm;
import io.gpuspan.agent.binding.javacpp.JavaCpp;
import io.gpuspan.agent.binding.jcuda.JCuda;
import io.gpuspan.agent.binding.jmx.PlatformServer;
import io.gpuspan.agent.binding.jna.Jna;
import io.gpuspan.agent.binding.jocl.Jocl;
import io.gpuspan.agent.binding.library.EntryPointTable;
import io.gpuspan.agent.binding.library.ObjectTable;
import io.gpuspan.agent.binding.lwjgl.Lwjgl;
import io.gpuspan.agent.binding.micrometer.Observations;
import io.gpuspan.agent.binding.otel.Spans;
import io.gpuspan.agent.binding.spark.Spark;
import io.gpuspan.agent.binding.tracing.Scopes;
import io.gpuspan.agent.binding.tracing.ServiceNames;
import io.gpuspan.agent.instrument.Binding;
import io.gpuspan.agent.instrument.Instrumenter;
import io.gpuspan.agent.options.BadOptionException;
import io.gpuspan.agent.options.Options;
import io.gpuspan.exporter.drain.Pipeline;
import io.gpuspan.exporter.drain.Scrapes;
import io.gpuspan.exporter.settings.Settings;
import io.gpuspan.hooks.NativeHooks;
import io.gpuspan.hooks.record.Core;
import io.gpuspan.model.Notices;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Wires the parts together. */
public record Startup(@Nullable String arguments, Instrumentation instrumentation)
    implements Runnable {
  /** Called from premain, in the private class loader. */
  public static void start(@Nullable String arguments, Instrumentation instrumentation) {
    if (Privileges.EXIST) {
      Notices.print(""); // opens standard error before a Security Manager can forbid that
    }
    Privileges.run(new Startup(arguments, instrumentation));
  }

  @Override
  public void run() {
    Options options;
    try {
      options = new Options(arguments, System.getProperties(), System.getenv());
    } catch (BadOptionException e) {
      Notices.once("option", e.getMessage() + ". The application runs untraced.");
      return;
    }
    String command = System.getProperty("sun.java.command", "");
    Settings settings =
        options.settings(DefaultService.name(command, System.getProperty("java.class.path", "")));

    JdkInternals jdk = new JdkInternals(instrumentation);
    jdk.enableNativeAccess();
    Core core =
        NativeHooks.install(
            settings.layers(), settings.bufferBytes(), options.optIn(), options.flight());
    try {
      EntryPointTable named = new EntryPointTable(options.methods());
      Pipeline pipeline = Pipeline.start(settings, core);
      closeAtExit(jdk, pipeline, named);
      if (settings.prometheus() != null) {
        Scrapes.start(settings, settings.prometheus(), instrumentation);
      }
      if (defineBridge()) {
        Instrumenter.install(
            instrumentation,
            bindings(named, pipeline, options.by()),
            options.libraries(),
            options.by(),
            core);
      }
    } catch (Throwable e) {
      core.stop(); // the user is about to be told that nothing is traced
      core.closeRecorder();
      core.wake();
      throw e;
    }
  }

  /**
   * Moves the bridge to the boot loader, whose class path stays as it is. Without the native
   * library, that opens {@code java.lang} to the private class loader alone.
   */
  private boolean defineBridge() {
    Module ours = Startup.class.getModule();
    // By name, since the class cannot be loaded until it is defined. The build renames this too.
    String name = "io.gpuspan.agent.advice.Bridge";
    try (InputStream in =
        ours.getClassLoader().getResourceAsStream(name.replace('.', '/') + ".class")) {
      byte[] file = Objects.requireNonNull(in, name).readAllBytes();
      try {
        NativeHooks.defineInBootLoader(file);
      } catch (UnsatisfiedLinkError withoutTheLibrary) {
        Map<String, Set<Module>> opens = Map.of("java.lang", Set.of(ours));
        instrumentation.redefineModule(
            Object.class.getModule(), Set.of(), Map.of(), opens, Set.of(), Map.of());
        MethodHandles.privateLookupIn(Object.class, MethodHandles.lookup()).defineClass(file);
      }
      return true;
    } catch (IOException | IllegalAccessException | LinkageError | RuntimeException e) {
      Notices.once(
          "bridge", "this JVM cannot instrument Java (" + e + "), so only native calls are traced");
      return false;
    }
  }

  private static List<Binding> bindings(EntryPointTable named, Pipeline pipeline, List<String> by) {
    return List.of(
        new Aparapi(),
        new Jocl(),
        new Lwjgl(),
        new JCuda(),
        new JavaCpp(),
        new Jna(),
        new Ffm(),
        new Spark(),
        new Scopes(),
        new ServiceNames(),
        new Spans(!by.isEmpty()),
        new Brave(!by.isEmpty()),
        new Observations(!by.isEmpty()),
        new PlatformServer(pipeline),
        named,
        new ObjectTable());
  }

  /** The application's hooks may use the GPU, so tracing ends after them where the JDK allows. */
  private static void closeAtExit(JdkInternals jdk, Pipeline pipeline, EntryPointTable named) {
    boolean hasSlot = jdk.runAfterShutdownHooks(new Exit(pipeline, named, true));
    Runtime.getRuntime()
        .addShutdownHook(new Thread(new Exit(pipeline, named, !hasSlot), "gpuspan-exit"));
  }

  /** One class for both hooks, since each class adds to the start-up time. */
  private record Exit(Pipeline pipeline, EntryPointTable named, boolean isLast)
      implements Runnable {
    @Override
    public void run() {
      if (!isLast) {
        pipeline.shutdownHasBegun();
      } else if (!Privileges.areNeeded()) {
        close();
      } else {
        try {
          Privileges.run(this::close); // the application is on the stack of System.exit
        } catch (SecurityException e) { // from a manager that heeds no permissions
          Notices.once("tracing", "tracing has stopped: " + e);
        }
      }
    }

    private void close() {
      try {
        named.reportMissing();
      } finally {
        pipeline.close();
      }
    }
  }
}
