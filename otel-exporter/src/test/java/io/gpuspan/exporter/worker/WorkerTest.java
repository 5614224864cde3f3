package io.gpuspan.exporter.worker;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class WorkerTest {
  private final List<Thread> ranOn = new ArrayList<>();
  private volatile boolean threadsAreShort = true;
  private boolean failed;

  private final ThreadFactory scarce =
      work ->
          new Thread(work, "scarce") {
            @Override
            public synchronized void start() {
              if (threadsAreShort) {
                throw new OutOfMemoryError("unable to create native thread");
              }
              super.start();
            }
          };

  /** Takes these steps, and then ends. */
  private Worker.Job job(Worker.Job... steps) {
    return new Worker.Job() {
      @Override
      public long step() throws InterruptedException {
        ranOn.add(Thread.currentThread());
        return ranOn.size() > steps.length ? Worker.DONE : steps[ranOn.size() - 1].step();
      }

      @Override
      public void failed() {
        failed = true;
      }
    };
  }

  private static long fail(Error error) {
    throw error;
  }

  private static void awaitEnd(Worker worker) {
    worker.awaitEnd(System.nanoTime() + TimeUnit.MINUTES.toNanos(1));
  }

  @Test
  void goesOnAfterAFullHeapOrAnInterrupt() {
    awaitEnd(
        new Worker(
            "test",
            job(
                () -> fail(new OutOfMemoryError()),
                () -> fail(new InternalError(new OutOfMemoryError())),
                () -> {
                  Thread.currentThread().interrupt();
                  new Semaphore(0).acquire();
                  return 0;
                })));

    assertThat(ranOn).hasSize(4);
    assertThat(failed).isFalse();
  }

  @Test
  void anyOtherFailureEndsTheJob() {
    awaitEnd(new Worker("test", job(() -> fail(new LinkageError("made up by a test")))));

    assertThat(ranOn).hasSize(1);
    assertThat(failed).isTrue();
  }

  @Test
  void startsOnceThereAreThreadsAgain() throws InterruptedException {
    Worker worker = new Worker(scarce, job());
    assertThat(worker.start()).isFalse();

    threadsAreShort = false;
    while (!worker.start()) {
      Thread.sleep(10);
    }
    awaitEnd(worker);

    assertThat(ranOn).extracting(Thread::getName).containsExactly("scarce");
  }

  @Test
  void withoutAThreadTheJobRunsAtTheEndOnTheCaller() {
    awaitEnd(new Worker(scarce, job()));

    assertThat(ranOn).containsExactly(Thread.currentThread());
  }

  @Test
  void anInterruptedCallerStillWaitsAndKeepsItsFlag() {
    Thread.currentThread().interrupt();
    awaitEnd(new Worker("test", job(() -> TimeUnit.DAYS.toNanos(1))));

    assertThat(Thread.interrupted()).isTrue();
    assertThat(ranOn).hasSize(2);
  }
}
