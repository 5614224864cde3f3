package io.gpuspan.e2e.rocm;

import static io.gpuspan.demo.Hip.check;
import static io.gpuspan.e2e.rocm.MoreHip.MORE;
import static io.gpuspan.e2e.rocm.MoreHip.arguments;
import static io.gpuspan.e2e.rocm.MoreHip.kernel;
import static io.gpuspan.e2e.rocm.MoreHip.launch;
import static io.gpuspan.e2e.rocm.MoreHip.made;

import com.sun.jna.Function;
import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.FloatByReference;
import com.sun.jna.ptr.PointerByReference;
import io.gpuspan.demo.Hip;
import java.util.Arrays;
import java.util.Random;

/**
 * Uses each part of HIP once, in a method of its own, and prints what the agent must not change.
 */
final class TourApp {
  static final int BYTES = 48 << 20;
  static final int KEPT_BYTES = 3 << 20;

  // ROCm 5 has it only as a C++ function.
  private static final String EXT_MODULE_LAUNCH_KERNEL =
      "_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j";

  private TourApp() {}

  public static void main(String[] args) {
    Pointer stream = made(MORE::hipStreamCreate);
    roundTrip();
    copyOnStream(stream);
    timeWithEvents(stream);
    replayGraph(stream);
    fail();
    System.out.println("HSA_TOOLS_LIB " + nativeVariable("HSA_TOOLS_LIB"));
  }

  private static void roundTrip() {
    byte[] data = new byte[BYTES];
    new Random(1).nextBytes(data);
    Memory host = new Memory(BYTES);
    host.write(0, data, 0, BYTES);
    Pointer reverse = kernel("reverse");
    Pointer device = made(address -> MORE.hipMalloc(address, BYTES));
    check(MORE.hipDeviceSynchronize());

    check(MORE.hipMemcpy(device, host, BYTES, Hip.HOST_TO_DEVICE));
    check(MORE.hipModuleLaunchKernel(reverse, 8, 2, 1, 256, 1, 1, 512, null, arguments(), null));
    host.clear();
    check(MORE.hipMemcpy(host, device, BYTES, Hip.DEVICE_TO_HOST));

    check(MORE.hipFree(device));
    System.out.println("data unchanged " + Arrays.equals(data, host.getByteArray(0, BYTES)));
  }

  private static void copyOnStream(Pointer stream) {
    Pointer host = made(address -> MORE.hipHostMalloc(address, KEPT_BYTES, 0));
    Pointer device = made(address -> MORE.hipMalloc(address, KEPT_BYTES));
    check(MORE.hipMemcpyAsync(device, host, KEPT_BYTES, MoreHip.BY_ADDRESS, stream));
    check(MORE.hipStreamSynchronize(stream));
  }

  private static void timeWithEvents(Pointer stream) {
    Pointer scale = kernel("_Z5scalePfi");
    Pointer start = made(MORE::hipEventCreate);
    Pointer stop = made(MORE::hipEventCreate);

    check(MORE.hipEventRecord(start, stream));
    for (int i = 0; i < 5; i++) {
      launch(scale, 1, stream);
    }
    check(MORE.hipEventRecord(stop, stream));
    // Most often hipErrorNotReady, which is no error.
    MORE.hipStreamQuery(stream);
    System.out.println("around five kernels " + microsecondsBetween(start, stop));

    // These events take their times from the dispatch's own completion signal.
    Object[] values = {scale, 64, 1, 1, 64, 1, 1, 0L, stream, arguments(), null, start, stop, 0};
    check(Function.getFunction("amdhip64", EXT_MODULE_LAUNCH_KERNEL).invokeInt(values));
    System.out.println("bound to one kernel " + microsecondsBetween(start, stop));
  }

  private static long microsecondsBetween(Pointer start, Pointer stop) {
    FloatByReference milliseconds = new FloatByReference();
    check(MORE.hipEventSynchronize(stop));
    check(MORE.hipEventElapsedTime(milliseconds, start, stop));
    return Math.round(milliseconds.getValue() * 1000.0);
  }

  private static void replayGraph(Pointer stream) {
    Pointer first = kernel("thread0");
    Pointer second = kernel("thread1");
    check(MORE.hipStreamBeginCapture(stream, 0));
    launch(first, 1, stream);
    launch(second, 1, stream);
    Pointer graph = made(out -> MORE.hipStreamEndCapture(stream, out));
    Pointer executable = made(out -> MORE.hipGraphInstantiate(out, graph, null, null, 0));
    for (int i = 0; i < 2; i++) {
      check(MORE.hipGraphLaunch(executable, stream));
    }
    check(MORE.hipStreamSynchronize(stream));
  }

  private static void fail() {
    int result = MORE.hipModuleLoad(new PointerByReference(), "no-such-file");
    System.out.println("failure " + result + ", last error " + MORE.hipGetLastError());
  }

  private static String nativeVariable(String name) {
    return Function.getFunction("c", "getenv").invokeString(new Object[] {name}, false);
  }
}
