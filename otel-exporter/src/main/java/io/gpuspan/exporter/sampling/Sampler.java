package io.gpuspan.exporter.sampling;

import io.gpuspan.hooks.record.Recorder;
import org.jspecify.annotations.Nullable;

/** The recorder's sampling policy, which any thread may read and change. */
public final class Sampler {
  private final Recorder recorder;
  private Sample sample = Sample.AUTO;
  private long slowNs;

  public Sampler(Recorder recorder) {
    this.recorder = recorder;
  }

  /** Returns the policy for {@code OTEL_TRACES_SAMPLER} and its argument. */
  public static Sample standard(@Nullable String sampler, @Nullable String argument) {
    return switch (sampler == null ? "" : sampler) {
      case "always_on" -> Sample.parse("all");
      case "always_off" -> Sample.parse("off");
      case "parentbased_always_off" -> Sample.parse("ratio:0");
      case "traceidratio", "parentbased_traceidratio" ->
          Sample.parse("ratio:" + (argument == null || argument.isEmpty() ? "1" : argument));
      default -> Sample.AUTO;
    };
  }

  public synchronized Sample sample() {
    return sample;
  }

  public synchronized void sample(Sample wanted) {
    if (wanted.mode() != sample.mode() || wanted.amount() != sample.amount()) {
      sample = wanted;
      recorder.setPolicy(wanted.mode(), wanted.amount());
    }
  }

  public synchronized long slowNs() {
    return slowNs;
  }

  /** Takes 0 to keep nothing for being slow. */
  public synchronized void slowNs(long threshold) {
    slowNs = threshold;
    recorder.setSlowNs(threshold);
  }
}
