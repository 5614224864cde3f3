package io.gpuspan.bench;

import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuInit;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuModuleGetFunction;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;

import java.util.List;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;

/** Prints the nanoseconds of a launch through JCuda, on the test double of the driver. */
public final class CudaWorkload {
  private CudaWorkload() {}

  public static void main(String[] args) throws InterruptedException {
    JCudaDriver.setExceptionsEnabled(true);
    cuInit(0);
    CUmodule module = new CUmodule();
    CUfunction kernel = new CUfunction();
    cuModuleLoadData(module, ".entry instant(");
    cuModuleGetFunction(kernel, module, "instant");
    Runnable round =
        () -> {
          for (int i = 0; i < Launcher.LAUNCHES_PER_FINISH; i++) {
            cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, null, null, null);
          }
          cuCtxSynchronize();
        };
    System.out.println(Pace.STEADY.nanosPerRound(List.of(round)) / Launcher.LAUNCHES_PER_FINISH);
  }
}
