package io.gpuspan.model;

/**
 * An attribute value that only other programs write, kept so that converting a file loses nothing.
 * Lists are plain lists, and OTLP's key-value lists are {@link Attributes}.
 *
 * @param base64 the bytes of a {@code bytesValue}; unused in {@link #NONE}
 */
public record OtherValue(boolean isBytes, String base64) {
  /** An attribute that has a name and no value. */
  public static final OtherValue NONE = new OtherValue(false, "");

  @Override
  public String toString() {
    return base64;
  }
}
