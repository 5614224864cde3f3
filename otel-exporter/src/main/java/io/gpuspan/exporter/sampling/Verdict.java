package io.gpuspan.exporter.sampling;

/** Whether a batch is kept, and why. */
public enum Verdict {
  SKIP,
  SAMPLED,
  SLOW,
  ERROR,
  FALLBACK
}
