package io.gpuspan.model;

import java.io.IOException;

/** Consumes a stream of events, in which a child may come before or after its parent. */
public interface EventSink {
  /** Announces the process ({@code service.name} and so on) that the next events came from. */
  default void resource(Attributes resource) throws IOException {}

  void accept(Event event) throws IOException;

  /** Called once, after the last event. */
  default void finish() throws IOException {}
}
