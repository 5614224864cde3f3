package io.gpuspan.hooks.record;

/** Every limit on how often Java code does something. {@code budgets.h} has those of C. */
public enum Budget {
  /** The spans of batches that are kept for a failure or a fallback, for each destination. */
  FAILURE_SPANS(1000, 5000),

  /** For each destination. C limits the traces, of which one may want many summaries. */
  SUMMARY_SPANS(10_000, 20_000),

  /** Lines on standard error. Every stall gets its spans. */
  STALL_LINES(1.0 / 60, 5),

  /** What {@code sample=auto} and the exceptions keep without the native library. */
  JAVA_ONLY_SPANS(2000, 20_000);

  private final double perSecond;
  private final int burst;

  Budget(double perSecond, int burst) {
    this.perSecond = perSecond;
    this.burst = burst;
  }

  /** Returns a limit of which nothing is spent yet. */
  public RateLimit start() {
    return new RateLimit(perSecond, burst);
  }
}
