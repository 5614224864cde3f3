package io.gpuspan.tools.doctor;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import io.gpuspan.model.api.GpuApi;
import io.gpuspan.model.api.StatusNames;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Lists OpenCL's platforms and devices, and runs a kernel on a GPU or else on any device. */
final class OpenClProbe extends Probe {
  private static final int CL_PLATFORM_VERSION = 0x0901;
  private static final int CL_PLATFORM_NAME = 0x0902;
  private static final int CL_DEVICE_NAME = 0x102B;
  private static final long CL_DEVICE_TYPE_GPU = 4;
  private static final long CL_DEVICE_TYPE_ALL = 0xFFFFFFFFL;
  private static final long CL_MEM_READ_WRITE = 1;

  private static final String SOURCE = "kernel void doctor(global int *out) { *out = 42; }";
  private static final String INSTALL =
      "Install the GPU vendor's OpenCL driver, or pocl-opencl-icd to run on the CPU.";

  OpenClProbe(CheckFile findings) {
    super(findings);
  }

  @Override
  void examine() throws CallFailed, IOException {
    String advice = "To use OpenCL, install ocl-icd-libopencl1 and a driver.";
    Optional<NativeLibrary> loader =
        load("loader", List.of("libOpenCL.so.1", "libOpenCL.so"), advice);
    if (loader.isEmpty()) {
      return;
    }
    findings.add(Check.ok("loader", loaded("libOpenCL").orElse("libOpenCL")));
    IcdFiles.check(System.getenv()).forEach(findings::add);
    new Session(loader.get()).examine();
  }

  private final class Session {
    private final NativeLibrary cl;

    Session(NativeLibrary cl) {
      this.cl = cl;
    }

    void examine() throws CallFailed {
      List<Pointer> gpus = new ArrayList<>();
      List<Pointer> devices = new ArrayList<>();
      for (Pointer platform : list("clGetPlatformIDs")) {
        String name = text("clGetPlatformInfo", platform, CL_PLATFORM_NAME);
        String version = text("clGetPlatformInfo", platform, CL_PLATFORM_VERSION);
        findings.add(
            Check.ok("platform", name + ", " + version.replaceFirst("(\\S+ \\S+).*", "$1")));
        gpus.addAll(list("clGetDeviceIDs", platform, CL_DEVICE_TYPE_GPU));
        for (Pointer device : list("clGetDeviceIDs", platform, CL_DEVICE_TYPE_ALL)) {
          findings.add(Check.ok("device", text("clGetDeviceInfo", device, CL_DEVICE_NAME)));
          devices.add(device);
        }
      }
      if (devices.isEmpty()) {
        findings.add(Check.none("device", "no OpenCL platform has a device", INSTALL));
      } else {
        runKernel((gpus.isEmpty() ? devices : gpus).get(0));
      }
    }

    private void runKernel(Pointer device) throws CallFailed {
      Pointer context = create("clCreateContext", null, 1, handles(device), null, null);
      Pointer queue = create("clCreateCommandQueue", context, device, 0L);
      Pointer program =
          create("clCreateProgramWithSource", context, 1, new String[] {SOURCE}, null);
      require("clBuildProgram", program, 0, null, null, null, null);
      Pointer kernel = create("clCreateKernel", program, "doctor");
      Pointer buffer = create("clCreateBuffer", context, CL_MEM_READ_WRITE, 4L, null);
      require("clSetKernelArg", kernel, 0, 8L, handles(buffer));
      require(
          "clEnqueueNDRangeKernel", queue, kernel, 1, null, new long[] {1}, null, 0, null, null);
      int[] answer = new int[1];
      require("clEnqueueReadBuffer", queue, buffer, 1, 0L, 4L, answer, 0, null, null);
      if (answer[0] != 42) {
        throw new CallFailed("the kernel", answer[0] + " and not 42");
      }
      findings.add(Check.ok(KERNEL, "ran on " + text("clGetDeviceInfo", device, CL_DEVICE_NAME)));
    }

    /** OpenCL reports an empty list as an error. */
    private List<Pointer> list(String function, Object... leading) {
      long[] found = new long[64];
      int[] count = new int[1];
      int error = call(cl, function, append(leading, found.length, found, count));
      return Arrays.stream(found).limit(error == 0 ? count[0] : 0).mapToObj(Pointer::new).toList();
    }

    private String text(String function, Pointer object, int what) throws CallFailed {
      byte[] text = new byte[4096];
      require(function, object, what, (long) text.length, text, null);
      return Native.toString(text, "UTF-8").strip();
    }

    private Pointer create(String function, @Nullable Object... arguments) throws CallFailed {
      int[] error = new int[1];
      Pointer created = cl.getFunction(function).invokePointer(append(arguments, (Object) error));
      if (created == null) {
        throw new CallFailed(function, StatusNames.name(GpuApi.OPENCL, error[0]));
      }
      return created;
    }

    private void require(String function, @Nullable Object... arguments) throws CallFailed {
      int error = call(cl, function, arguments);
      if (error != 0) {
        throw new CallFailed(function, StatusNames.name(GpuApi.OPENCL, error));
      }
    }
  }

  private static long[] handles(Pointer only) {
    return new long[] {Pointer.nativeValue(only)};
  }

  private static @Nullable Object[] append(@Nullable Object[] first, Object... more) {
    @Nullable Object[] all = Arrays.copyOf(first, first.length + more.length);
    System.arraycopy(more, 0, all, first.length, more.length);
    return all;
  }
}
