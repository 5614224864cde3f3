package io.gpuspan.model;

import java.util.Locale;

/** What an event did. The order matches {@code gs_operation} in record.h. */
public enum Operation {
  OTHER,
  LAUNCH,
  COPY,
  SYNC,
  ALLOC,
  FREE,
  BUILD;

  private final String label = name().toLowerCase(Locale.ROOT);

  /** Returns the value of {@code gpu.operation}. */
  public String label() {
    return label;
  }
}
