package io.gpuspan.exporter.drain;

/** {@code io.gpuspan:type=Sampling}: changes sampling on a running JVM. See docs/sampling.md. */
public interface ControlMBean {
  String getSample();

  /** Takes any value of the {@code sample} option. */
  void setSample(String sample);

  double getSlowMillis();

  /** Sets the {@code slow} threshold; 0 turns it off. */
  void setSlowMillis(double millis);

  long getSpansSeen();

  long getSpansExported();

  long getSpansSampledOut();

  long getSpansDropped();
}
