package io.gpuspan.exporter.queues;

import io.gpuspan.hooks.Pins;

/**
 * The part of the application's heap that one destination's spans may take. Half is for its queue.
 * The rest is for the requests that its senders are making, which take many times their records.
 *
 * @param isSetByHeap the size of the heap is what limits it, not the {@code buffer} option
 */
public record HeapBudget(long bytes, boolean isSetByHeap) {
  private static final int HEAP_FRACTION = 8;
  private static final int MAX_REQUEST_SPANS = 2000;
  private static final int MAX_SENDERS = 4;

  /** A span as an event and as text, with the slack of the buffers that hold the text. */
  private static final int SPAN_BYTES = 4096;

  public static HeapBudget of(long bufferBytes, int destinations) {
    long ofHeap = Runtime.getRuntime().maxMemory() / HEAP_FRACTION;
    return new HeapBudget(
        Math.min(bufferBytes / 2, ofHeap) / destinations, ofHeap < bufferBytes / 2);
  }

  long queueBytes() {
    return bytes / 2;
  }

  int requestSpans() {
    long room = Math.min(bytes / 2, Pins.room());
    return (int) Math.max(100, Math.min(MAX_REQUEST_SPANS, room / SPAN_BYTES));
  }

  int senders() {
    return (int) Math.min(MAX_SENDERS, bytes / 2 / SPAN_BYTES / MAX_REQUEST_SPANS);
  }
}
