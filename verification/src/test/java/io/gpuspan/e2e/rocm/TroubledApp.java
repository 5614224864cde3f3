package io.gpuspan.e2e.rocm;

import static io.gpuspan.e2e.rocm.MoreHip.MORE;

import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;

/** Waits for a {@code hang} or a {@code backlog}. Otherwise it leaks, and runs out of memory. */
final class TroubledApp {
  /** The grid that the stand-in never finishes. */
  private static final int ENDLESS = 77777;

  private TroubledApp() {}

  public static void main(String[] args) {
    Pointer kernel = MoreHip.kernel("thread0");
    Pointer stream = MoreHip.made(MORE::hipStreamCreate);
    Pointer[] all = MoreHip.arguments();
    if (args[0].equals("hang")) {
      MORE.hipModuleLaunchKernel(kernel, ENDLESS, 1, 1, 1, 1, 1, 0, stream, all, null); // @launch
      MORE.hipDeviceSynchronize(); // @wait
      return;
    }
    if (args[0].equals("backlog")) {
      awaitBacklogFromAnotherStream(kernel, stream);
      return;
    }
    PointerByReference made = new PointerByReference();
    for (int i = 0; i < 64; i++) {
      MORE.hipMalloc(made, 1 << 20);
      MORE.hipFree(made.getValue());
      MORE.hipMalloc(made, 1 << 16); // @leak
      MORE.hipEventCreate(made); // @event
      MoreHip.launch(kernel, 1, stream);
      MORE.hipEventRecord(made.getValue(), stream);
      MORE.hipEventSynchronize(made.getValue());
    }
    MORE.hipMalloc(made, 1L << 46); // @oversize
    Runtime.getRuntime().halt(9);
  }

  private static void awaitBacklogFromAnotherStream(Pointer kernel, Pointer stream) {
    Pointer other = MoreHip.made(MORE::hipStreamCreate);
    Pointer last = MoreHip.made(MORE::hipEventCreate);
    for (int i = 0; i < 200; i++) {
      MoreHip.launch(kernel, 1, stream);
    }
    MORE.hipEventRecord(last, stream);
    MORE.hipStreamWaitEvent(other, last, 0);
    MoreHip.launch(kernel, 1, other);
    long start = System.nanoTime();
    MORE.hipStreamSynchronize(other);
    System.out.println((System.nanoTime() - start) / 1_000_000);
  }
}
