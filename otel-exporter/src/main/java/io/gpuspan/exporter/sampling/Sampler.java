package io.gpuspan.exporter.sampling;

import java.util.function.Predicate;

/** The sampling policy. The drain thread asks it, and any thread may change it. */
public final class Sampler {
  private static final int AUTO_FREE_SPANS = 20_000;
  private static final int AUTO_BATCHES_PER_SECOND = 20;
  private static final int AUTO_SPANS_PER_BATCH = 100;
  private static final int TROUBLES_PER_SECOND = 10;
  private static final int TROUBLE_BURST = 100;

  private record Policy(Sample sample, Predicate<Candidate> admits) {}

  private final TokenBucket troubles = new TokenBucket(TROUBLES_PER_SECOND, TROUBLE_BURST);
  private volatile Policy policy;
  private volatile long slowNs;
  private int freeSpans = AUTO_FREE_SPANS;

  /** A {@code slowNs} of 0 keeps nothing for being slow. */
  public Sampler(Sample sample, long slowNs) {
    this.policy = policy(sample);
    this.slowNs = slowNs;
  }

  public Sample sample() {
    return policy.sample;
  }

  public void sample(Sample sample) {
    policy = policy(sample);
  }

  public long slowNs() {
    return slowNs;
  }

  public void slowNs(long threshold) {
    slowNs = threshold;
  }

  /** Decides on a batch, once. */
  public Verdict decide(Candidate batch) {
    boolean wanted = !batch.filteredOut() && batch.parent() != Candidate.Parent.UNSAMPLED;
    return wanted && policy.admits.test(batch) ? Verdict.SAMPLED : reconsider(batch);
  }

  /** Looks again at a skipped batch, whose device work may have turned out slow or failed since. */
  public Verdict reconsider(Candidate batch) {
    if (batch.filteredOut()) {
      return Verdict.SKIP;
    }
    long threshold = slowNs;
    if (threshold > 0 && batch.longestDeviceNs() >= threshold) {
      return Verdict.SLOW;
    }
    if ((batch.failed() || batch.fellBack()) && troubles.take(batch.end(), 0, 1)) {
      return batch.fellBack() ? Verdict.FALLBACK : Verdict.ERROR;
    }
    return Verdict.SKIP;
  }

  private Policy policy(Sample sample) {
    return new Policy(
        sample,
        switch (sample.mode()) {
          case ALL -> batch -> true;
          case OFF -> batch -> false;
          case RATIO -> batch -> byRatio(batch, sample.amount());
          case RATE -> new FairRateLimit(sample.amount(), Double.POSITIVE_INFINITY)::admit;
          case AUTO -> {
            FairRateLimit limit = new FairRateLimit(AUTO_BATCHES_PER_SECOND, AUTO_SPANS_PER_BATCH);
            yield batch -> isFree(batch) || limit.admit(batch);
          }
        });
  }

  /** The application has already thrown the dice for a span of its own. */
  private static boolean byRatio(Candidate batch, double ratio) {
    return batch.parent() == Candidate.Parent.SAMPLED
        || (batch.randomBits() >>> 11) * 0x1p-53 < ratio;
  }

  private boolean isFree(Candidate batch) {
    if (freeSpans <= 0) {
      return false;
    }
    freeSpans -= batch.spans();
    return true;
  }
}
