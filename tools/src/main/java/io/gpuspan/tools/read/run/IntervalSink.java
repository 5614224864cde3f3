package io.gpuspan.tools.read.run;

import io.gpuspan.model.Attributes;
import io.gpuspan.model.profile.Interval;
import java.io.IOException;

/** A sink that takes the agent's profile too. */
public interface IntervalSink {
  /** Takes a part of a process's profile. Those of one file come in the order of time. */
  default void interval(Attributes resource, Interval interval) throws IOException {}
}
