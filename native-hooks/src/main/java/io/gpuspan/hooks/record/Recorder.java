package io.gpuspan.hooks.record;

/**
 * Records Java calls, cuts them into batches and decides which to keep, all on the calling thread.
 * The native library does that for the native calls too. Nothing here blocks but {@link
 * #awaitWake}.
 */
public interface Recorder {
  /** Whether the calls of a virtual thread may run on another carrier than they began on. */
  long MAY_MOVE = 1L << 24;

  /**
   * Starts a call. Returns its thread's lane, or 0 if it cannot be recorded and needs no exit.
   *
   * @param lane what the enclosing call got, or 0
   * @param shape from the lowest bit: operation:8, flags:8, the number of enclosing calls:8, {@link
   *     #MAY_MOVE}:1, the trace's fate:7, and the kernel's symbol:32
   * @param names the symbols of the entry point and, in the high half, of the call site
   * @param virtualThread its id, or 0 on a platform thread
   * @param span the application's, or 0
   */
  long enter(
      long lane,
      long shape,
      long names,
      long virtualThread,
      long traceHigh,
      long traceLow,
      long span);

  /**
   * Ends the lane's innermost call. Returns whether a call inside it failed.
   *
   * @param site replaces the first, unless it is 0
   */
  boolean exit(
      long lane, long threadId, int threadName, int error, int site, int details, boolean fellBack);

  /** Begins or ends a time in which the OS thread's native calls are those of this lane. */
  void attach(long lane, boolean attached);

  /** Forgets the lane's calls in progress. */
  void unwind(long lane);

  /** Returns the time on the records' clock, in nanoseconds. */
  long now();

  /** Takes the share for {@code RATIO}, and traces a second for {@code RATE}. */
  void setPolicy(SampleMode mode, double amount);

  /** Takes 0 to keep nothing for being slow. */
  void setSlowNs(long threshold);

  /** Blocks until {@link #wake} is called or the application first uses a GPU. */
  void awaitWake() throws InterruptedException;

  /** Ends {@link #awaitWake}. Returns false if something else already has. */
  boolean wake();

  /** Stops recording for good. */
  void stop();

  /** Opens the reading side, once. */
  RecordSource open();
}
