package io.gpuspan.demo;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static jcuda.driver.JCudaDriver.*;

import java.io.IOException;
import java.io.InputStream;
import java.util.stream.IntStream;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;

/** JCuda: computes y = 2x + y with a kernel in PTX, so it needs NVIDIA's driver but no toolkit. */
public final class CudaSaxpy {
  private static final int COUNT = 1 << 20;
  private static final int BLOCK = 256;
  private static final long BYTES = (long) COUNT * Float.BYTES;

  private CudaSaxpy() {}

  public static void main(String[] args) throws IOException {
    CUdevice device = new CUdevice();
    try {
      JCudaDriver.setExceptionsEnabled(true);
      cuInit(0);
      cuDeviceGet(device, 0);
    } catch (CudaException | UnsatisfiedLinkError e) {
      String cause = e instanceof CudaException ? e.getMessage() : "libcuda.so.1 did not load";
      System.err.println("This demo needs an NVIDIA GPU and its driver: " + cause);
      System.exit(1);
    }
    CUcontext context = new CUcontext();
    cuDevicePrimaryCtxRetain(context, device);
    cuCtxSetCurrent(context);

    CUmodule module = new CUmodule();
    try (InputStream ptx = CudaSaxpy.class.getResourceAsStream("saxpy.ptx")) {
      cuModuleLoadData(module, new String(ptx.readAllBytes(), US_ASCII));
    }
    CUfunction saxpy = new CUfunction();
    cuModuleGetFunction(saxpy, module, "saxpy");

    float[] numbers = new float[COUNT];
    for (int i = 0; i < COUNT; i++) {
      numbers[i] = (float) i;
    }
    CUdeviceptr x = new CUdeviceptr();
    CUdeviceptr y = new CUdeviceptr();
    cuMemAlloc(x, BYTES);
    cuMemAlloc(y, BYTES);
    cuMemcpyHtoD(x, Pointer.to(numbers), BYTES);
    cuMemcpyHtoD(y, Pointer.to(numbers), BYTES);
    Pointer arguments =
        Pointer.to(
            Pointer.to(new int[] {COUNT}),
            Pointer.to(new float[] {2}),
            Pointer.to(x),
            Pointer.to(y));
    cuLaunchKernel(saxpy, COUNT / BLOCK, 1, 1, BLOCK, 1, 1, 0, null, arguments, null);
    cuMemcpyDtoH(Pointer.to(numbers), y, BYTES);

    cuMemFree(x);
    cuMemFree(y);
    cuModuleUnload(module);
    cuDevicePrimaryCtxRelease(device);

    Results.check(IntStream.range(0, COUNT).map(i -> (int) numbers[i]).toArray(), i -> 3 * i);
    System.out.printf("Computed 2x + y for %d numbers: correct%n", COUNT);
  }
}
