package io.gpuspan.hooks;

/** Gives the flight recorder the text of an overview: see flight/overview.h. */
public final class NativeOverview {
  private NativeOverview() {}

  /** Needs the native library. */
  public static native void set(byte[] text);
}
