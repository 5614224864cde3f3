package io.gpuspan.e2e.opencl;

import io.gpuspan.e2e.agent.Device;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jocl.CL;
import org.jocl.cl_command_queue;

/** Runs the class {@code Made}, which {@link LinesIT} has put into a folder. */
public final class LinesApp {
  public static cl_command_queue queue;
  private static Instrumentation instrumentation;

  private LinesApp() {}

  public static void premain(String options, Instrumentation given) {
    instrumentation = given;
  }

  public static void main(String[] arguments) throws Exception {
    Vendor.load(arguments[0]);
    queue = Device.open().queue();
    for (int i = 0; i < Integer.getInteger("loaders", 1); i++) {
      try (URLClassLoader loader = new URLClassLoader(new URL[] {Path.of("").toUri().toURL()})) {
        Class<?> made = loader.loadClass("Made");
        made.getMethod("run").invoke(null);
        if (instrumentation != null) {
          byte[] next = Files.readAllBytes(Path.of("next"));
          instrumentation.redefineClasses(new ClassDefinition(made, next));
          made.getMethod("run").invoke(null);
        }
      }
    }
    if (Boolean.getBoolean("leak")) {
      Leak.run();
    }
  }

  /** It loads last, so its lines come after all others. */
  private static final class Leak {
    static void run() {
      Device device = Device.open();
      for (int i = 0; i < 100; i++) {
        CL.clCreateBuffer(device.context(), CL.CL_MEM_READ_WRITE, 4096, null, null); // @binding
        Vendor.allocate(4096); // @library
        Vendor.run(1);
      }
    }
  }
}
