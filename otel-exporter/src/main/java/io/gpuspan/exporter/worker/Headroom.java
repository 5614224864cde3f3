package io.gpuspan.exporter.worker;

import io.gpuspan.model.Notices;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.ref.Reference;

/**
 * The test to pass before code runs for the first time. A class whose initialiser meets a full heap
 * or a lack of file descriptors is broken until the JVM exits, and one of the JDK's is broken for
 * the application too. This class therefore has no initialiser.
 */
public final class Headroom {
  // No more than setting up takes anyway, and in pieces that any collector finds a place for.
  private static final int PIECES = 64;
  private static final int PIECE_BYTES = 16 << 10;

  private Headroom() {}

  /** Throws an {@link OutOfMemoryError} if either is short, as the JDK does for threads. */
  @SuppressWarnings(
      "ReachabilityFenceUsage") // it only keeps the allocation from being optimised away
  public static void require() {
    // Only in doubt: garbage brings on a collection, which a blocking GPU call can hold up.
    Runtime heap = Runtime.getRuntime();
    if (heap.maxMemory() - heap.totalMemory() + heap.freeMemory() < heap.maxMemory() / 2) {
      Reference.reachabilityFence(new byte[PIECES][PIECE_BYTES]);
    }
    try {
      new FileInputStream("/dev/null").close();
    } catch (IOException e) {
      if (String.valueOf(e.getMessage()).contains("Too many open files")) {
        Notices.once("descriptors", "export is waiting for a free file descriptor");
        throw new OutOfMemoryError(e.getMessage());
      }
    }
  }
}
