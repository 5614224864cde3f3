package io.gpuspan.e2e.rocm;

import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import java.nio.file.Path;

/**
 * AMD's OpenCL over the stand-in: Debian 13's, or a newer one for {@code scripts/test upcoming}.
 */
public final class AmdOpenCl {
  private static final Path ROOT =
      Folders.installed("rocm-opencl-" + (Rocm.isUpcoming() ? "7.2.4" : "5.7.1"));

  /** The words that must precede {@code java}. */
  public static final Object[] LOADER = Rocm.loaderIn(ROOT.resolve("usr/lib/x86_64-linux-gnu"));

  public static final Path VENDORS = ROOT.resolve("etc/OpenCL/vendors");

  private AmdOpenCl() {}

  public static Jvm app(Class<?> main, Object... arguments) {
    return Rocm.overStandIn(Jvm.app(Jdk.JDK17, main, arguments))
        .withOpenTelemetry()
        .launcher(LOADER)
        .env("OCL_ICD_VENDORS", VENDORS);
  }
}
