package io.gpuspan.tools.read.input;

import java.io.IOException;

/** Reads one format. An instance serves one file, and is offered its lines in order. */
public interface Format {
  /** Takes the line, or returns false if it is no part of this format. */
  boolean read(String line) throws IOException;

  /** Hands on whatever was waiting for a later line. */
  default void end() throws IOException {}
}
