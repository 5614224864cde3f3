package io.gpuspan.exporter.sampling;

import io.gpuspan.hooks.record.Core;
import io.gpuspan.hooks.record.SampleMode;
import org.jspecify.annotations.Nullable;

/** The core's sampling policy, which any thread may read and change. */
public final class Sampler {
  private final Core core;
  private Sample sample = Sample.AUTO;
  private long slowNs;

  /** What the resource says, and what came before the latest change since. */
  private Sample first = Sample.AUTO;

  private Sample previous = Sample.AUTO;
  private long changedAt = Long.MIN_VALUE;

  public Sampler(Core core) {
    this.core = core;
  }

  /**
   * Returns the policy for {@code OTEL_TRACES_SAMPLER} and its argument. A ratio is chosen for an
   * application's requests, each of which may have thousands of GPU spans, so the limit stays on.
   */
  public static Sample standard(@Nullable String sampler, @Nullable String argument) {
    return switch (sampler == null ? "" : sampler) {
      case "always_on" -> Sample.parse("all");
      case "always_off" -> Sample.parse("off");
      case "parentbased_always_off" -> new Sample(SampleMode.AUTO_RATIO, 0);
      case "traceidratio", "parentbased_traceidratio" -> limitedRatio(argument);
      default -> Sample.AUTO;
    };
  }

  /** A bad argument counts as none, which means 1. */
  private static Sample limitedRatio(@Nullable String argument) {
    try {
      double share = argument == null ? 1 : Double.parseDouble(argument);
      return share >= 0 && share < 1 ? new Sample(SampleMode.AUTO_RATIO, share) : Sample.AUTO;
    } catch (NumberFormatException e) {
      return Sample.AUTO;
    }
  }

  public synchronized Sample sample() {
    return sample;
  }

  public synchronized void sample(Sample wanted) {
    if (!isSame(wanted, sample)) {
      previous = sample;
      changedAt = core.now();
      sample = wanted;
      core.setPolicy(wanted.mode(), wanted.amount());
    }
  }

  /** Sets the policy that the process's resource names. */
  public synchronized void startWith(Sample wanted) {
    sample(wanted);
    first = previous = wanted;
  }

  /** Returns the policy of a recent time on the records' clock, or null if it was the first. */
  public synchronized @Nullable String changeAt(long time) {
    Sample then = time >= changedAt ? sample : previous;
    return isSame(then, first) ? null : then.toString();
  }

  /** A record's own comparison is slow to load. */
  private static boolean isSame(Sample a, Sample b) {
    return a.mode() == b.mode() && a.amount() == b.amount();
  }

  public synchronized long slowNs() {
    return slowNs;
  }

  /** Takes 0 to keep nothing for being slow. */
  public synchronized void slowNs(long threshold) {
    slowNs = threshold;
    core.setSlowNs(threshold);
  }
}
