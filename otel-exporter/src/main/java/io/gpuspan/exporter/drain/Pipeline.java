package io.gpuspan.exporter.drain;

import io.gpuspan.exporter.otlp.StandardSettings;
import io.gpuspan.exporter.sampling.Sample;
import io.gpuspan.exporter.sampling.Sampler;
import io.gpuspan.hooks.record.Recorder;
import io.gpuspan.model.Notices;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * The drain thread's life. Until the application touches a GPU it only waits, and next to nothing
 * of this module is loaded; that is also why this class has no lambda on the way there.
 */
public final class Pipeline implements Runnable {
  /** Leaves room, within the 5 s that are promised, for the JVM's own shutdown. */
  private static final long CLOSE_NS = 4_000_000_000L;

  private static final long CLOSE_MARGIN_NS = 200_000_000;

  private final Settings settings;
  private final Recorder recorder;
  private final Sampler sampler;
  private final Management management;
  private final Thread thread = daemon("gpuspan-drain", this);
  private final Object closeLock = new Object();
  private volatile boolean closing;
  private volatile long deadline;
  private boolean neverUsed;

  private Pipeline(Settings settings, Recorder recorder) {
    this.settings = settings;
    this.recorder = recorder;
    sampler = new Sampler(recorder);
    management = new Management(sampler);
  }

  public static Pipeline start(Settings settings, Recorder recorder) {
    Pipeline pipeline = new Pipeline(settings, recorder);
    pipeline.setFirstPolicy();
    pipeline.thread.start();
    return pipeline;
  }

  public Management management() {
    return management;
  }

  /** The recorder needs a policy from the first call on, which is before the SDK has loaded. */
  private void setFirstPolicy() {
    Duration slow = settings.slow();
    sampler.slowNs(slow == null ? 0 : Math.max(1, slow.toNanos()));
    Sample given = settings.sample();
    String name = System.getProperty("otel.traces.sampler", System.getenv("OTEL_TRACES_SAMPLER"));
    String argument =
        System.getProperty("otel.traces.sampler.arg", System.getenv("OTEL_TRACES_SAMPLER_ARG"));
    sampler.sample(given != null ? given : Sampler.standard(name, argument));
  }

  /** Exports what is left, within 5 s whatever the device and the destinations do. */
  public void close() {
    deadline = System.nanoTime() + CLOSE_NS;
    synchronized (closeLock) {
      closing = true;
      neverUsed = recorder.wake();
    }
    LockSupport.unpark(thread);
    try {
      TimeUnit.NANOSECONDS.timedJoin(thread, CLOSE_NS + CLOSE_MARGIN_NS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    recorder.stop();
  }

  @Override
  public void run() {
    try {
      recorder.awaitWake();
      synchronized (closeLock) {
        if (neverUsed) {
          return;
        }
      }
      drain();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      recorder.stop();
    }
  }

  private void drain() throws InterruptedException {
    // The application may have set properties of its own since the start.
    ResolvedSettings resolved = new ResolvedSettings(settings, StandardSettings.read());
    if (resolved.disabled()) {
      return;
    }
    sampler.sample(resolved.sample());
    Drain drain = new Drain(settings, resolved, recorder);
    management.tracingHasBegun(drain.ledger);
    while (!closing) {
      management.poll();
      LockSupport.parkNanos(drain.cycle());
      Thread.interrupted(); // only close() ends this thread, and a set flag would make it spin
    }
    drain.finish(deadline);
  }

  /** Makes a thread that is outside the application's group, and whose failure stays ours. */
  static Thread daemon(String name, Runnable work) {
    ThreadGroup group = Thread.currentThread().getThreadGroup();
    while (group.getParent() != null) {
      group = group.getParent();
    }
    Thread thread = new Thread(group, work, name, 0, false);
    thread.setDaemon(true);
    thread.setContextClassLoader(Pipeline.class.getClassLoader());
    thread.setUncaughtExceptionHandler(
        new Thread.UncaughtExceptionHandler() {
          @Override
          public void uncaughtException(Thread failed, Throwable problem) {
            Notices.once("stopped", "tracing has stopped: " + problem);
          }
        });
    return thread;
  }
}
