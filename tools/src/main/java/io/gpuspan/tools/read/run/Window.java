package io.gpuspan.tools.read.run;

/** The part of an input that is wanted, from a time since the epoch until before another. */
public record Window(long sinceNs, long untilNs) {
  public static final Window ALL = new Window(Long.MIN_VALUE, Long.MAX_VALUE);

  public boolean contains(long timeNs) {
    return timeNs >= sinceNs && timeNs < untilNs;
  }
}
