package io.gpuspan.e2e.cuda;

import static jcuda.driver.JCudaDriver.cuLaunchKernel;

import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/**
 * Hangs, leaks or faults, on the test double: it knows {@code endless}, {@code faulty} and {@code
 * fatal}.
 */
final class TroubledApp {
  private static final CUmodule MODULE = new CUmodule();

  private TroubledApp() {}

  private static CUfunction kernel(String name) {
    CUfunction kernel = new CUfunction();
    JCudaDriver.cuModuleGetFunction(kernel, MODULE, name);
    return kernel;
  }

  /** Each launch takes the double's device 10 ms. */
  private static void awaitBacklog(CUstream stream) {
    CUdeviceptr value = new CUdeviceptr();
    JCudaDriver.cuMemAlloc(value, 4);
    Pointer arguments = Pointer.to(Pointer.to(value), Pointer.to(new int[] {500_000}));
    CUfunction churn = kernel("churn");
    for (int i = 0; i < 400; i++) {
      cuLaunchKernel(churn, 1, 1, 1, 1, 1, 1, 0, stream, arguments, null);
    }
    JCudaDriver.cuCtxSynchronize();
  }

  public static void main(String[] args) {
    JCudaDriver.cuInit(0);
    JCudaDriver.cuModuleLoadData(
        MODULE, ".entry churn( .entry sound( .entry endless( .entry faulty( .entry fatal(");
    CUstream stream = new CUstream();
    JCudaDriver.cuStreamCreate(stream, 0);
    CUfunction sound = kernel("sound");
    Pointer none = Pointer.to(Pointer.to(new int[1]));
    for (int i = 0; i < 64; i++) {
      if (args[0].equals("leak")) {
        JCudaDriver.cuMemAlloc(new CUdeviceptr(), 1 << 16); // @leak
        JCudaDriver.cuEventCreate(new CUevent(), 0); // @event
      }
      cuLaunchKernel(sound, 1, 1, 1, 1, 1, 1, 0, stream, none, null); // @sound
      JCudaDriver.cuStreamSynchronize(stream);
    }
    if (args[0].equals("leak")) {
      JCudaDriver.cuMemAlloc(new CUdeviceptr(), 1L << 40); // @oversize
      return;
    }
    if (args[0].equals("backlog")) {
      awaitBacklog(stream);
      return;
    }
    cuLaunchKernel(kernel(args[0]), 1, 1, 1, 1, 1, 1, 0, stream, none, null); // @launch
    JCudaDriver.cuCtxSynchronize(); // @wait
    JCudaDriver.cuMemAlloc(new CUdeviceptr(), 4);
  }
}
