package io.gpuspan.exporter.sampling;

import java.util.Arrays;

/**
 * Limits batches a second without letting a hot kernel starve a rare one. The bottom of the bucket
 * is a reserve, and the more batches were kept since a kernel's last, the deeper it may reach.
 */
final class FairRateLimit {
  private static final int SLOT_BITS = 12;

  private final TokenBucket bucket;
  private final double perSecond;
  private final double reserve;
  private final double spansPerToken;

  // By a hash of the kernel, so that any number of kernels fits. Sharers merely look less rare.
  private final long[] lastKept = new long[1 << SLOT_BITS];
  private long kept;

  /** A batch costs one token, or one for each {@code spansPerToken} spans if that is more. */
  FairRateLimit(double perSecond, double spansPerToken) {
    this.perSecond = perSecond;
    this.spansPerToken = spansPerToken;
    reserve = Math.max(2, perSecond / 2);
    bucket = new TokenBucket(perSecond, perSecond == 0 ? 0 : Math.max(1, perSecond) + reserve);
    Arrays.fill(lastKept, Integer.MIN_VALUE);
  }

  boolean admit(Candidate batch) {
    long oldest = batch.kernelCount() == 0 ? lastKept[0] : kept;
    for (int i = 0; i < batch.kernelCount(); i++) {
      oldest = Math.min(oldest, lastKept[slot(batch.kernel(i))]);
    }
    double cost = Math.max(1, Math.min(batch.spans() / spansPerToken, perSecond));
    // A hot kernel must save up its whole cost on top of the reserve; a rare one may go into debt.
    double floor = (reserve + cost - 1) / (1 + kept - oldest);
    if (!bucket.take(batch.end(), floor, cost)) {
      return false;
    }
    kept++;
    if (batch.kernelCount() == 0) {
      lastKept[0] = kept;
    }
    for (int i = 0; i < batch.kernelCount(); i++) {
      lastKept[slot(batch.kernel(i))] = kept;
    }
    return true;
  }

  private static int slot(int kernel) {
    return (kernel * 0x9E3779B9) >>> (Integer.SIZE - SLOT_BITS);
  }
}
