package io.gpuspan.demo;

import static io.gpuspan.demo.Hip.HIP;
import static io.gpuspan.demo.Hip.check;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.FloatByReference;
import com.sun.jna.ptr.IntByReference;
import com.sun.jna.ptr.PointerByReference;
import java.util.stream.IntStream;

/**
 * HIP through JNA: computes y = a x + y with two uploads, one kernel and a download. Its argument
 * is {@code src/main/cl/saxpy.cl}, compiled for the GPU.
 */
public final class HipSaxpy {
  private static final int FLOATS = 1 << 20;
  private static final int BLOCK = 256;
  private static final long BYTES = (long) FLOATS * Float.BYTES;

  // Fields, so that they cannot be collected while HIP is reading them.
  private static final FloatByReference a = new FloatByReference(3);
  private static final IntByReference count = new IntByReference(FLOATS);

  private HipSaxpy() {}

  public static void main(String[] args) {
    Memory x = new Memory(BYTES);
    Memory y = new Memory(BYTES);
    for (int i = 0; i < FLOATS; i++) {
      x.setFloat((long) i * Float.BYTES, i);
      y.setFloat((long) i * Float.BYTES, 1);
    }

    Pointer kernel = Hip.loadKernel(args[0], "saxpy");
    PointerByReference deviceX = new PointerByReference();
    PointerByReference deviceY = new PointerByReference();
    check(HIP.hipMalloc(deviceX, BYTES));
    check(HIP.hipMalloc(deviceY, BYTES));
    Pointer[] arguments = {
      deviceX.getPointer(), deviceY.getPointer(), a.getPointer(), count.getPointer()
    };

    check(HIP.hipMemcpy(deviceX.getValue(), x, BYTES, Hip.HOST_TO_DEVICE));
    check(HIP.hipMemcpy(deviceY.getValue(), y, BYTES, Hip.HOST_TO_DEVICE));
    check(
        HIP.hipModuleLaunchKernel(
            kernel, FLOATS / BLOCK, 1, 1, BLOCK, 1, 1, 0, null, arguments, null));
    y.clear();
    check(HIP.hipMemcpy(y, deviceY.getValue(), BYTES, Hip.DEVICE_TO_HOST));

    check(HIP.hipFree(deviceX.getValue()));
    check(HIP.hipFree(deviceY.getValue()));

    // Whole numbers below 2^24 are exact in a float.
    float[] floats = y.getFloatArray(0, FLOATS);
    int[] results = IntStream.range(0, FLOATS).map(i -> (int) floats[i]).toArray();
    if (Results.kernelsRun()) {
      Results.check(results, i -> 3 * i + 1);
      System.out.printf("Computed 3 x + y for %d floats: correct%n", FLOATS);
    } else {
      Results.check(results, i -> 1);
      System.out.println("The stand-in runs no kernels, so y came back as it went: correct");
    }
  }
}
