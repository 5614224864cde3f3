package io.gpuspan.exporter.queues;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.exporter.batch.BatchDecoder;
import io.gpuspan.exporter.batch.PendingSpans;
import io.gpuspan.exporter.metrics.SpanLedger;
import io.gpuspan.exporter.otlp.Destination;
import io.gpuspan.exporter.otlp.LineFile;
import io.gpuspan.exporter.otlp.Rotation;
import io.gpuspan.exporter.worker.ExitClock;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import io.gpuspan.model.Layer;
import java.nio.file.Path;
import java.util.AbstractList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The queue has 8,000 bytes and is not started, so nothing leaves it. */
class SpanQueueTest {
  private record OneSpan(long bytes, boolean isUrgent) implements PendingSpans {
    @Override
    public int count() {
      return 1;
    }

    @Override
    public List<Event> events(BatchDecoder decoder) {
      throw new AssertionError("nothing is exported");
    }
  }

  /** Three spans, of which the first {@code made} can be made before the heap is full. */
  private record ThreeSpans(String name, int made) implements PendingSpans {
    @Override
    public int count() {
      return 3;
    }

    @Override
    public long bytes() {
      return 1;
    }

    @Override
    public List<Event> events(BatchDecoder decoder) {
      return new AbstractList<>() {
        @Override
        public int size() {
          return 3;
        }

        @Override
        public Event get(int index) {
          if (index >= made) {
            throw new OutOfMemoryError();
          }
          return new Event("1".repeat(32), 1, 0, name, Layer.API, 1, 2, Attributes.empty(), null);
        }
      };
    }
  }

  private final SpanLedger ledger = new SpanLedger();
  private final SpanQueue queue =
      new SpanQueue(
          Destination.file(
              Destination.Signal.TRACES,
              new LineFile(Path.of("unused"), new Rotation(Long.MAX_VALUE, 1))),
          Attributes.builder().build(),
          () -> null,
          ledger,
          new HeapBudget(16_000, false));

  private boolean takesBatch(long bytes) {
    return queue.offer(new OneSpan(bytes, false));
  }

  private boolean takesSummaries(long bytes) {
    return queue.offer(new OneSpan(bytes, true));
  }

  @Test
  void aFullQueueTakesOneLotOfSummariesOfAnySize() {
    assertThat(takesBatch(4000)).isTrue();
    assertThat(takesBatch(3000)).isTrue();
    assertThat(takesBatch(1)).isFalse();

    assertThat(takesSummaries(5000)).isTrue();
    assertThat(takesSummaries(1)).isFalse();
    assertThat(ledger.totals().droppedInAll()).isEqualTo(2);
  }

  @Test
  void aBatchLargerThanTheQueueDoesNotShutSummariesOut() {
    assertThat(takesBatch(20_000)).isTrue();
    assertThat(takesSummaries(400)).isTrue();
  }

  @Test
  void aSmallBatchThatAwaitsItsFlushDoesNotShutALargeOneOut() {
    assertThat(takesBatch(400)).isTrue();
    assertThat(takesBatch(20_000)).isTrue();
    assertThat(takesBatch(20_000)).isFalse();
  }

  @Test
  void summariesDoNotShutALargeBatchOut() {
    assertThat(takesSummaries(400)).isTrue();
    assertThat(takesBatch(20_000)).isTrue();
    assertThat(takesBatch(1)).isFalse();
  }

  @Test
  void aFullHeapCostsTheRequestThatWasBeingMade(@TempDir Path folder) {
    Path path = folder.resolve("spans");
    SpanQueue exporting =
        new SpanQueue(
            Destination.file(
                Destination.Signal.TRACES, new LineFile(path, new Rotation(Long.MAX_VALUE, 1))),
            Attributes.empty(),
            () -> null,
            ledger,
            new HeapBudget(16_000, false));
    exporting.offer(new ThreeSpans("lost", 2));
    exporting.offer(new ThreeSpans("later", 3));

    long deadline = ExitClock.now() + TimeUnit.MINUTES.toNanos(1);
    exporting.close(deadline);
    exporting.awaitClosed(deadline);

    assertThat(path).content().contains("later").doesNotContain("lost");
    assertThat(ledger.totals().exported()).isEqualTo(3);
    assertThat(ledger.totals().dropped()).isEqualTo(Map.of("heap_full", 3L));
  }
}
