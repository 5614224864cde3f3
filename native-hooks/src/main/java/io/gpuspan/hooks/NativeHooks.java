package io.gpuspan.hooks;

import io.gpuspan.hooks.fallback.JavaOnlyCore;
import io.gpuspan.hooks.record.Core;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Notices;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** Installs the native layers, or settles for the Java layer alone. It runs in premain. */
public final class NativeHooks {
  private static final String LIBRARY = "libgpuspan.so";

  private NativeHooks() {}

  /**
   * Returns the core for this process.
   *
   * @param bufferBytes the {@code buffer} option, half of which goes to the core
   * @param optIn the opt-in back ends to turn on
   */
  public static Core install(
      Set<Layer> layers, long bufferBytes, Set<String> optIn, FlightOptions flight) {
    try {
      // Even for the Java layer alone: it makes no garbage, and see interpose/signals.c.
      load();
      NativeCore core = new NativeCore();
      core.start(layers, bufferBytes / 2, optIn, flight);
      return core;
    } catch (IOException e) {
      if (layers.contains(Layer.API)
          || layers.contains(Layer.DEVICE)
          || layers.contains(Layer.DRIVER)) {
        Notices.once("native", "tracing the Java layer only: " + e.getMessage());
      }
    }
    return new JavaOnlyCore(bufferBytes / 2);
  }

  /** Throws an {@link UnsatisfiedLinkError} without the native library. */
  public static native void defineInBootLoader(byte[] classFile);

  /** Exports a package to compiled code alone. Throws a {@link LinkageError} if it cannot. */
  public static native void export(Module from, String name, Module to);

  private static void load() throws IOException {
    String system = System.getProperty("os.name");
    String processor = System.getProperty("os.arch");
    if (!system.equals("Linux")) {
      throw new IOException("the native layers need Linux, and this is " + system);
    }
    try (InputStream library =
        NativeHooks.class
            .getClassLoader()
            .getResourceAsStream("io/gpuspan/hooks/linux-" + processor + "/" + LIBRARY)) {
      if (library == null) {
        throw new IOException("this jar was not built for Linux on " + processor);
      }
      load(library);
    }
  }

  private static void load(InputStream library) throws IOException {
    String temporary = System.getProperty("gpuspan.tmpdir", System.getProperty("java.io.tmpdir"));
    // Files.createTempDirectory would start SecureRandom, which is slow and fixes the security
    // providers before the application can choose them. Creating a private folder is as safe.
    File folder = new File(temporary, "gpuspan-" + System.nanoTime()).getAbsoluteFile();
    File file = new File(folder, LIBRARY);
    String advice = "; name another folder with -Dgpuspan.tmpdir=FOLDER";
    try {
      Files.createDirectory(
          folder.toPath(),
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    } catch (IOException e) {
      throw new IOException("cannot write to " + temporary + advice, e);
    }
    try {
      try (OutputStream out = new FileOutputStream(file)) {
        byte[] buffer = new byte[64 << 10]; // transferTo takes eight times the system calls
        for (int length; (length = library.read(buffer)) > 0; ) {
          out.write(buffer, 0, length);
        }
      }
      if (file.setExecutable(true) && !file.canExecute()) {
        throw new IOException(temporary + " is mounted noexec" + advice);
      }
      System.load(file.getPath());
    } catch (UnsatisfiedLinkError e) {
      throw new IOException("cannot load the native library: " + e.getMessage(), e);
    } catch (IllegalCallerException e) {
      throw new IOException("the JVM refuses native access", e);
    } finally {
      file.delete();
      folder.delete();
    }
  }
}
