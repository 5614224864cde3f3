package io.gpuspan.hooks.record;

/** Carries java records from application threads to the drain thread. It never blocks. */
public interface Transport {
  /** Whether it is the native library, so that a platform thread's lane is its OS id. */
  boolean isNative();

  /**
   * Makes native calls on the current OS thread children of a Java call.
   *
   * @param call its id
   * @param lane 0 for the OS thread's own
   * @param kernel the symbol that names kernels launched meanwhile, or 0
   */
  void attach(long call, long lane, int kernel);

  /** Undoes {@link #attach}. Returns whether a native call was recorded since. */
  boolean detach();

  /** Writes a java record, given word by word, and detaches the OS thread from any Java call. */
  @SuppressWarnings("TooManyParameters") // primitives cross JNI faster than an array does
  void write(
      long head,
      long names,
      long id,
      long parent,
      long lane,
      long start,
      long end,
      long siteAndNote,
      long threadId,
      long threadName,
      long traceHigh,
      long traceLow,
      long applicationSpan);

  /** Blocks until {@link #wake} is called or the application first uses a GPU natively. */
  void awaitWake() throws InterruptedException;

  /** Ends {@link #awaitWake}. Returns false if something else already has. */
  boolean wake();

  /** Stops recording for good. */
  void stop();

  /** Opens the reading side, once. It may load JNA, so call it on the drain thread. */
  RecordSource open();
}
