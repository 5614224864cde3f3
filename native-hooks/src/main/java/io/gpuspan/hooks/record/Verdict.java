package io.gpuspan.hooks.record;

/** Whether a batch is kept, and why; in the order of {@code gs_verdict}. */
public enum Verdict {
  LEFT_OUT,
  SAMPLED,
  RARE,
  SLOW,
  ERROR,
  FALLBACK,
  STALL,
  /** The policy has left it out, and only a capture wants it. */
  CAPTURED
}
