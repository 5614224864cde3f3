package io.gpuspan.tools.doctor;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.ptr.PointerByReference;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds NVIDIA's driver and the CUPTI that the agent chose, and launches an empty kernel. */
final class CudaProbe extends Probe {
  private static final int CUDA_ERROR_STUB_LIBRARY = 34;
  private static final int CUDA_ERROR_NO_DEVICE = 100;

  private static final String PTX =
      """
      .version 6.0
      .target sm_50
      .address_size 64
      .visible .entry doctor() { ret; }
      """;

  CudaProbe(CheckFile findings) {
    super(findings);
  }

  @Override
  void examine() throws CallFailed {
    String advice = "To use CUDA, install NVIDIA's driver; in a container, pass the GPU in.";
    Optional<NativeLibrary> found = load("driver", List.of("libcuda.so.1"), advice);
    if (found.isEmpty()) {
      return;
    }
    NativeLibrary cuda = found.get();
    String path = loaded("libcuda").orElse("libcuda.so.1");
    // The version needs no device, and is most wanted when cuInit fails.
    int[] version = new int[1];
    if (call(cuda, "cuDriverGetVersion", (Object) version) == 0) {
      String release = version[0] / 1000 + "." + version[0] % 1000 / 10;
      findings.add(Check.ok("driver", "CUDA " + release + ", " + path));
    }
    int error = call(cuda, "cuInit", 0);
    if (error == CUDA_ERROR_NO_DEVICE || error == CUDA_ERROR_STUB_LIBRARY) {
      String needs = "It needs an NVIDIA GPU, its driver, and access to /dev/nvidia*.";
      findings.add(Check.none("device", path + " finds no device", needs));
      return;
    }
    check(cuda, "cuInit", error);
    loaded("libcupti").ifPresent(this::reportCupti);
    runKernel(cuda);
  }

  private void reportCupti(String path) {
    int[] version = new int[1];
    call(open(path), "cuptiGetVersion", (Object) version);
    findings.add(Check.ok("CUPTI", "API version " + version[0] + ", " + path));
  }

  private void runKernel(NativeLibrary cuda) throws CallFailed {
    int[] device = new int[1];
    byte[] name = new byte[256];
    long[] context = new long[1];
    long[] module = new long[1];
    long[] kernel = new long[1];
    require(cuda, "cuDeviceGet", device, 0);
    require(cuda, "cuDeviceGetName", name, name.length, device[0]);
    require(cuda, "cuDevicePrimaryCtxRetain", context, device[0]);
    require(cuda, "cuCtxSetCurrent", context[0]);
    require(cuda, "cuModuleLoadData", module, PTX);
    require(cuda, "cuModuleGetFunction", kernel, module[0], "doctor");
    require(cuda, "cuLaunchKernel", kernel[0], 1, 1, 1, 1, 1, 1, 0, null, null, null);
    require(cuda, "cuCtxSynchronize");
    findings.add(Check.ok(KERNEL, "ran on " + Native.toString(name, "UTF-8")));
  }

  private static void require(NativeLibrary cuda, String function, @Nullable Object... arguments)
      throws CallFailed {
    check(cuda, function, call(cuda, function, arguments));
  }

  private static void check(NativeLibrary cuda, String function, int error) throws CallFailed {
    if (error != 0) {
      PointerByReference name = new PointerByReference();
      boolean named = call(cuda, "cuGetErrorName", error, name) == 0;
      throw new CallFailed(function, named ? name.getValue().getString(0) : error);
    }
  }
}
