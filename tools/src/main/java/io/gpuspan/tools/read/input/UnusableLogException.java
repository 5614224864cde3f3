package io.gpuspan.tools.read.input;

import java.io.IOException;

/** A file cannot be used. The message, which is meant for the user, names the file and cause. */
public final class UnusableLogException extends IOException {
  private static final long serialVersionUID = 1L;

  public UnusableLogException(String message) {
    super(message);
  }
}
