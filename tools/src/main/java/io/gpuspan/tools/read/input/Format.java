package io.gpuspan.tools.read.input;

import java.io.IOException;

/** Reads one format. An instance serves one file, and is offered its lines in order. */
public interface Format {
  /** Takes the line, or returns false if it is no part of this format. */
  boolean read(String line) throws IOException;

  /** Says how many of its records show in a line that no format took. Program output has none. */
  default int recordsMissedIn(String line) {
    return 0;
  }

  /** Hands on whatever was waiting for a later line. */
  default void end() throws IOException {}
}
