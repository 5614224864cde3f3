package io.gpuspan.agent.binding.library;

import java.util.List;

/** Knows the exceptions by which a library's allocator says that it has no more memory. */
final class Refusals {
  /** They go by the message, since the JVM's own errors and other failures have the same types. */
  private static final List<String> PHRASES =
      List.of(
          "out of memory", // PyTorch on a GPU, and CUDA
          "can't allocate memory", // PyTorch on the host
          "Failed to allocate memory", // ONNX Runtime's arena
          "is smaller than requested bytes", // the same, at its limit
          "Could not allocate native memory", // RMM
          "GPU OutOfMemory", // RMM under Spark's plugin
          "bad_alloc");

  private Refusals() {}

  static boolean isOne(Throwable thrown) {
    String message = thrown.getMessage();
    for (String phrase : PHRASES) {
      if (message != null && message.contains(phrase)) {
        return true;
      }
    }
    return false;
  }
}
