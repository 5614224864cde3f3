package io.gpuspan.hooks;

/** Counts the memory of a library's own objects against lines. See jvm/library_memory.c. */
public final class LibraryMemory {
  private LibraryMemory() {}

  /** Whether the other methods may be called. */
  public static boolean isCounted() {
    return NativeCore.isStarted;
  }

  /** Returns the symbol of the application's line that this thread is in, or 0. */
  public static native int findSite();

  /**
   * Returns the number by which to {@link #release} it, or 0. {@link Handles#watch} may follow.
   *
   * @param isCurrentSite whether the thread is still in that line
   * @param name the symbol of the objects' name
   * @param api an index into {@code Record.APIS}, or 0 for host memory
   * @param isResult whether an operation has just made it
   */
  public static native long count(
      int site,
      boolean isCurrentSite,
      int name,
      int api,
      long bytes,
      int threadName,
      boolean isResult);

  public static native void release(long id, long bytes);
}
