package io.gpuspan.exporter.drain;

import io.gpuspan.exporter.otlp.StandardSettings;
import io.gpuspan.hooks.record.Transport;
import io.gpuspan.model.Notices;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * The drain thread's life. Until the application touches a GPU it only waits, and nothing else of
 * this module is loaded; that is also why this class has no lambda on the way there.
 */
public final class Pipeline implements Runnable {
  /** Leaves room, within the 5 s that are promised, for the JVM's own shutdown. */
  private static final long CLOSE_NS = 4_000_000_000L;

  private static final long CLOSE_MARGIN_NS = 200_000_000;

  private final Settings settings;
  private final Transport transport;
  private final Thread thread = daemon("gpuspan-drain", this);
  private final Object closeLock = new Object();
  private volatile boolean closing;
  private volatile long deadline;
  private boolean neverUsed;

  private Pipeline(Settings settings, Transport transport) {
    this.settings = settings;
    this.transport = transport;
  }

  public static Pipeline start(Settings settings, Transport transport) {
    Pipeline pipeline = new Pipeline(settings, transport);
    pipeline.thread.start();
    return pipeline;
  }

  /** Exports what is left, within 5 s whatever the device and the destinations do. */
  public void close() {
    deadline = System.nanoTime() + CLOSE_NS;
    synchronized (closeLock) {
      closing = true;
      neverUsed = transport.wake();
    }
    LockSupport.unpark(thread);
    try {
      TimeUnit.NANOSECONDS.timedJoin(thread, CLOSE_NS + CLOSE_MARGIN_NS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    transport.stop();
  }

  @Override
  public void run() {
    try {
      transport.awaitWake();
      synchronized (closeLock) {
        if (neverUsed) {
          return;
        }
      }
      drain();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      transport.stop();
    }
  }

  private void drain() throws InterruptedException {
    ResolvedSettings plan = new ResolvedSettings(settings, StandardSettings.read());
    if (plan.disabled()) {
      return;
    }
    Drain drain = new Drain(settings, plan, transport.open());
    if (!closing && ModuleLayer.boot().findModule("java.management").isPresent()) {
      daemon("gpuspan-jmx", () -> Control.register(drain.sampler, drain.ledger)).start();
    }
    while (!closing) {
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
