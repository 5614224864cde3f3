package io.gpuspan.exporter.sampling;

/** What the sampler knows of a batch. */
public interface Candidate {
  /** The application's span around a batch. */
  enum Parent {
    NONE,
    SAMPLED,
    UNSAMPLED
  }

  Parent parent();

  /** Returns bits that are random, but the same each time for one batch. */
  long randomBits();

  int spans();

  /** Returns when its latest work ended, as {@link System#nanoTime}. */
  long end();

  long longestDeviceNs();

  boolean failed();

  boolean fellBack();

  /** Whether it launched kernels, but none that {@code include} and {@code exclude} admit. */
  boolean filteredOut();

  int kernelCount();

  /** Returns the string id of one of its kernels. */
  int kernel(int index);
}
