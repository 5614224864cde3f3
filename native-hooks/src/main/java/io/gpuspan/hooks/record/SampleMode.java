package io.gpuspan.hooks.record;

/** The sampling policies of docs/sampling.md, in the order of {@code gs_sample_mode}. */
public enum SampleMode {
  AUTO,
  ALL,
  OFF,
  RATIO,
  RATE
}
