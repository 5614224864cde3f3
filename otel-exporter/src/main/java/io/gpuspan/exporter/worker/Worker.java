package io.gpuspan.exporter.worker;

import io.gpuspan.model.Notices;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs a job, step by step, on a thread that outlives the application's troubles. An interrupt
 * means nothing to it. After an {@link OutOfMemoryError} it waits for {@link Headroom} and takes
 * the next step. Any other failure ends the job, with a notice.
 */
public final class Worker implements Runnable {
  /** What a step returns when the job is over. */
  public static final long DONE = -1;

  private static final long FIRST_PAUSE_NS = 100_000_000;

  /** Each look at a full heap costs the application a collection. */
  private static final long LONGEST_PAUSE_NS = 1_600_000_000;

  /** The JVM prints a warning on standard output for each thread that it cannot start. */
  private static final long LONGEST_START_PAUSE_NS = 60_000_000_000L;

  private static final int MAX_CAUSES = 10;

  public interface Job {
    /**
     * Does some work, and returns the nanoseconds to rest before the next step, or {@link #DONE}.
     * Any allocation may cut a step short, so the next must cope with what that leaves.
     */
    long step() throws InterruptedException;

    /** Called when a failure has ended the job for good. */
    default void failed() {}

    /** Returns what the user is then told has stopped. */
    default String purpose() {
      return "tracing";
    }
  }

  private final Job job;
  private final ThreadFactory threads;
  private volatile @Nullable Thread thread;
  private volatile boolean woken;

  // Guarded by this.
  private long startPauseNs;
  private long startFailedAt = System.nanoTime();

  public Worker(String name, Job job) {
    this(new DaemonThreads(name), job);
  }

  Worker(ThreadFactory threads, Job job) {
    this.threads = threads;
    this.job = job;
  }

  /**
   * Returns whether the job has its thread. Call it again now and then, which costs nothing: where
   * threads were short, it tries again at growing intervals.
   */
  public synchronized boolean start() {
    if (thread == null && System.nanoTime() - startFailedAt >= startPauseNs) {
      try {
        Thread made = threads.newThread(this);
        made.start();
        thread = made;
      } catch (OutOfMemoryError shortage) {
        startFailedAt = System.nanoTime();
        startPauseNs = Math.min(2 * startPauseNs + 5 * FIRST_PAUSE_NS, LONGEST_START_PAUSE_NS);
      }
    }
    return thread != null;
  }

  /** Ends the present rest, or else the next. */
  public void wake() {
    woken = true;
    LockSupport.unpark(thread);
  }

  /**
   * Waits for a job that has been told to end, until a time on the {@link ExitClock}. If there is
   * still no thread for it, the caller runs it, and a step that blocks holds the caller. Returns
   * whether it has ended.
   */
  public boolean awaitEnd(long deadline) {
    boolean interrupted = Thread.interrupted();
    synchronized (this) {
      startPauseNs = 0;
    }
    Thread own = start() ? thread : null;
    wake();
    boolean ranToItsEnd = own == null && runUntil(deadline);
    for (long left; own != null && own.isAlive() && (left = deadline - ExitClock.now()) > 0; ) {
      try {
        TimeUnit.NANOSECONDS.timedJoin(own, left);
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt(); // the caller may be the application's thread
    }
    return own == null ? ranToItsEnd : !own.isAlive();
  }

  @Override
  public void run() {
    runUntil(ExitClock.now() + Long.MAX_VALUE / 2);
  }

  /** On a full heap even naming a class can throw, so the handlers do nothing but take note. */
  private boolean runUntil(long deadline) {
    LockSupport.parkNanos(0); // names the class now, so that resting will need no heap
    Throwable failure = null;
    long pauseNs = FIRST_PAUSE_NS;
    while (deadline - ExitClock.now() > 0) {
      try {
        if (failure != null) {
          if (!isShortage(failure)) {
            job.failed();
            Notices.once(job.purpose(), job.purpose() + " has stopped: " + failure);
            return true;
          }
          rest(pauseNs);
          pauseNs = pauseNs < LONGEST_PAUSE_NS ? 2 * pauseNs : pauseNs;
          Headroom.require();
          failure = null;
        }
        long restNs = job.step();
        if (restNs == DONE) {
          return true;
        }
        pauseNs = FIRST_PAUSE_NS;
        rest(restNs);
      } catch (InterruptedException e) {
        failure = null;
      } catch (Throwable e) {
        failure = e;
      }
    }
    return false;
  }

  private void rest(long nanos) {
    long until = System.nanoTime() + nanos;
    for (long left = nanos; !woken && left > 0; left = until - System.nanoTime()) {
      LockSupport.parkNanos(left);
      Thread.interrupted(); // a set flag would make this spin
    }
    woken = false;
    Thread.interrupted();
  }

  /** Libraries and the JDK wrap the error in others. */
  private static boolean isShortage(Throwable failure) {
    Throwable cause = failure;
    for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++) {
      if (cause instanceof OutOfMemoryError) {
        return true;
      }
      cause = cause.getCause();
    }
    return false;
  }
}
