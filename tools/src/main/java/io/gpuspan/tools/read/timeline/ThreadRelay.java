package io.gpuspan.tools.read.timeline;

import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Runs steps in order on a second thread, one chunk behind. Their failures surface in the caller.
 */
public final class ThreadRelay implements Closeable {
  public interface Step {
    void run() throws IOException;
  }

  /** Waking a thread is slow, so chunks are large; in bytes, because a name can be huge. */
  static final int CHUNK_BYTES = 8 << 20;

  private final ExecutorService thread = Executors.newSingleThreadExecutor();
  private List<Step> chunk = new ArrayList<>();
  private long bytes;
  private Future<?> running = CompletableFuture.completedFuture(null);

  /** {@code size} estimates the bytes that the step holds on to. */
  public void add(Step step, int size) throws IOException {
    chunk.add(step);
    bytes += size;
    if (bytes >= CHUNK_BYTES) {
      handOver();
    }
  }

  /** Returns when all steps so far have run. */
  public void flush() throws IOException {
    handOver();
    await();
  }

  private void handOver() throws IOException {
    await();
    List<Step> full = chunk;
    chunk = new ArrayList<>(full.size());
    bytes = 0;
    running =
        thread.submit(
            () -> {
              for (Step step : full) {
                step.run();
              }
              return null;
            });
  }

  private void await() throws IOException {
    Future<?> awaited = running;
    running = CompletableFuture.completedFuture(null);
    try {
      awaited.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted");
    } catch (ExecutionException e) {
      if (e.getCause() instanceof IOException cause) {
        throw cause;
      }
      if (e.getCause() instanceof RuntimeException cause) {
        throw cause;
      }
      if (e.getCause() instanceof Error cause) {
        throw cause;
      }
      throw new IllegalStateException(e);
    }
  }

  /** Waits, so that nothing is still being written when the caller cleans up after a failure. */
  @Override
  public void close() throws IOException {
    thread.shutdown();
    await();
  }
}
