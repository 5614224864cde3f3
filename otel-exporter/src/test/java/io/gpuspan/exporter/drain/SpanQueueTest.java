package io.gpuspan.exporter.drain;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.exporter.batch.BatchDecoder;
import io.gpuspan.exporter.batch.PendingSpans;
import io.gpuspan.exporter.metrics.SpanLedger;
import io.gpuspan.exporter.otlp.Destination;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Event;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The queue has 8,000 bytes and is never started, so nothing leaves it. */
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

  private final SpanLedger ledger = new SpanLedger();
  private final SpanQueue queue =
      new SpanQueue(
          Destination.spanFile(Path.of("unused")),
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
}
