package io.gpuspan.hooks;

import org.jspecify.annotations.Nullable;

/**
 * The core's part in a capture, for the drain thread: see lifecycle/capture.h. It needs the native
 * library. Times are on the records' clock.
 */
public final class NativeCapture {
  private NativeCapture() {}

  /** Returns a connection to a command of this same user that is waiting, or null. */
  public static @Nullable NativeSocket findCommand() {
    int descriptor = callCommand();
    return descriptor < 0 ? null : new NativeSocket(descriptor);
  }

  /** Has each batch that begins within so long handed on whole, whatever the policy says. */
  public static native void openWindow(long lengthNs);

  /** Ends the window now, unless it is over. */
  public static native void closeWindow();

  /** Returns the start of the latest window, which is 0 if that has the process's first calls. */
  public static native long from();

  /** Returns its end, or 0 if there has been none. */
  public static native long until();

  /** Returns the spans so far of its batches that are yet to be handed on for the last time. */
  public static native long spansUnderWay();

  private static native int callCommand();
}
