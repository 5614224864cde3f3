package io.gpuspan.model.api;

/** How a call bears on its batch, and whether it deserves a span. */
public enum CallKind {
  PLAIN,
  /** Waits for the device. Where native layers run, the calls beneath it say so as well. */
  SYNCHRONISING,
  /** Becomes a span only when it fails. */
  CHATTY
}
