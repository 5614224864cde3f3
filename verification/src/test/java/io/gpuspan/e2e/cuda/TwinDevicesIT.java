package io.gpuspan.e2e.cuda;

import static jcuda.driver.JCudaDriver.*;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Metrics;
import io.gpuspan.e2e.Result;
import java.util.List;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import org.junit.jupiter.api.Test;

/** The real JCuda on the test double's two GPUs, which have the same name. */
class TwinDevicesIT {
  private static final List<String> UUIDS =
      List.of(
          "GPU-a0a1a2a3-a4a5-a6a7-a8a9-aaabacadaeaf", "GPU-b0b1b2b3-b4b5-b6b7-b8b9-babbbcbdbebf");
  private static final List<String> PCI_IDS = List.of("0000:3b:00.0", "0000:3c:00.0");

  /** Gives the first device one launch and 1000 bytes, and the second twice as much. */
  static final class App {
    public static void main(String[] args) {
      setExceptionsEnabled(true);
      cuInit(0);
      for (int index = 0; index < 2; index++) {
        CUdevice device = new CUdevice();
        CUcontext context = new CUcontext();
        CUmodule module = new CUmodule();
        CUfunction kernel = new CUfunction();
        cuDeviceGet(device, index);
        cuDevicePrimaryCtxRetain(context, device);
        cuCtxSetCurrent(context);
        cuModuleLoadData(module, ".entry twin(");
        cuModuleGetFunction(kernel, module, "twin");
        for (int i = 0; i <= index; i++) {
          cuMemAlloc(new CUdeviceptr(), 1000);
          cuLaunchKernel(
              kernel, 1, 1, 1, 1, 1, 1, 0, null, Pointer.to(Pointer.to(new int[1])), null);
        }
        cuCtxSynchronize();
      }
    }
  }

  @Test
  void eachHasItsOwnSpansAndMetrics() {
    Result result =
        CudaDouble.beneath(Jvm.app(Jdk.JDK17, App.class), 13)
            .option("cupti", true)
            .withMetrics()
            .run()
            .assertSuccess();

    assertThat(result.notices()).isEmpty();
    for (int index = 0; index < 2; index++) {
      assertThat(
              result
                  .spans()
                  .assertContract()
                  .layer("device")
                  .with("gpu.device.name", "CUDA test double")
                  .with("gpu.device.index", (long) index)
                  .with("gpu.device.uuid", UUIDS.get(index))
                  .with("gpu.device.pci_id", PCI_IDS.get(index)))
          .hasSize(index + 1);
      Metrics own =
          result
              .metrics()
              .with("gpu.device.index", (long) index)
              .with("gpu.device.uuid", UUIDS.get(index))
              .with("gpu.device.pci_id", PCI_IDS.get(index));
      assertThat(own.named("gpu.kernel.duration").count()).isEqualTo(index + 1);
      assertThat(own.named("gpu.memory.usage").total()).isEqualTo(1000L * (index + 1));
    }
  }
}
