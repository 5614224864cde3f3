package io.gpuspan.tools.doctor;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds HIP, and has it fill a buffer: that runs a kernel of its own, and needs no compiler. */
final class HipProbe extends Probe {
  private static final long BYTES = 4096;

  HipProbe(CheckFile findings) {
    super(findings);
  }

  @Override
  void examine() throws CallFailed {
    String advice = "If ROCm is installed, set ROCM_PATH or LD_LIBRARY_PATH.";
    Optional<NativeLibrary> found = load("HIP", libraryNames(), advice);
    if (found.isEmpty()) {
      return;
    }
    NativeLibrary hip = found.get();
    findings.add(Check.ok("HIP", loaded("libamdhip64").orElse("libamdhip64")));
    loaded("libhsa-runtime64").ifPresent(path -> findings.add(Check.ok("HSA", path)));

    int[] number = new int[1];
    if (call(hip, "hipGetDeviceCount", (Object) number) != 0 || number[0] == 0) {
      String needs = "It needs an AMD GPU, the amdgpu driver, and access to /dev/kfd.";
      findings.add(Check.none("device", "HIP finds no device", needs));
      return;
    }
    require(hip, "hipRuntimeGetVersion", (Object) number);
    findings.add(
        Check.ok("version", "HIP " + number[0] / 10_000_000 + "." + number[0] / 100_000 % 100));
    byte[] name = new byte[256];
    require(hip, "hipDeviceGetName", name, name.length, 0);

    long[] buffer = new long[1];
    require(hip, "hipMalloc", buffer, BYTES);
    require(hip, "hipMemset", buffer[0], 42, BYTES);
    require(hip, "hipDeviceSynchronize");
    require(hip, "hipFree", buffer[0]);
    String device = Native.toString(name, "UTF-8");
    findings.add(Check.ok(KERNEL, "ran on " + (device.isBlank() ? "device 0" : device)));
  }

  private static List<String> libraryNames() {
    String folder = System.getenv().getOrDefault("ROCM_PATH", "/opt/rocm") + "/lib/";
    return Stream.of("", folder)
        .flatMap(at -> Stream.of("", ".7", ".6", ".5").map(major -> at + "libamdhip64.so" + major))
        .toList();
  }

  private static void require(NativeLibrary hip, String function, @Nullable Object... arguments)
      throws CallFailed {
    int error = call(hip, function, arguments);
    if (error != 0) {
      throw new CallFailed(
          function, hip.getFunction("hipGetErrorName").invokeString(new Object[] {error}, false));
    }
  }
}
