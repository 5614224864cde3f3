package io.gpuspan.hooks;

/**
 * Tells the agent's threads whether they may allocate, which a pinned array can make harmful: see
 * jvm/pins.h. Asking takes no heap.
 */
public final class Pins {
  /** How long to rest before asking again. */
  public static final long PAUSE_NS = 10_000_000;

  private static volatile boolean matter = NativeSocket.isAvailable();

  private Pins() {}

  /** For the last export, which cannot wait. */
  public static void ignore() {
    matter = false;
  }

  /** Returns how many bytes routine work may allocate. */
  public static long room() {
    return matter ? spare(false) : Long.MAX_VALUE;
  }

  /** Whether there is room for a step of routine work. */
  public static boolean leaveRoom() {
    return room() >= 0;
  }

  /** Whether there is room to report an incident, or to send a request that is made already. */
  public static boolean leaveLastRoom() {
    return !matter || spare(true) >= 0;
  }

  private static native long spare(boolean isUrgent);
}
