package io.gpuspan.hooks.record;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** The transport for the Java layer alone: a bounded queue, at one small allocation a call. */
public final class QueueTransport implements Transport, RecordSource {
  private static final int BYTES_PER_RECORD = 160;

  private final Queue<long[]> records = new ConcurrentLinkedQueue<>();
  private final AtomicLong room;
  private final AtomicLong lost = new AtomicLong();
  private final CountDownLatch woken = new CountDownLatch(1);
  private volatile boolean stopped;

  public QueueTransport(long bytes) {
    room = new AtomicLong(bytes / BYTES_PER_RECORD);
  }

  @Override
  public boolean isNative() {
    return false;
  }

  @Override
  public void attach(long call, long lane, int kernel) {
    // No native call is traced, so none needs a parent.
  }

  @Override
  public boolean detach() {
    return false;
  }

  @Override
  public void write(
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
      long applicationSpan) {
    if (stopped) {
      return;
    }
    if (room.decrementAndGet() < 0) {
      room.incrementAndGet();
      lost.incrementAndGet();
      return;
    }
    records.add(
        new long[] {
          head,
          names,
          id,
          parent,
          lane,
          start,
          end,
          end,
          0,
          siteAndNote,
          threadId,
          threadName,
          traceHigh,
          traceLow,
          applicationSpan
        });
    wake();
  }

  @Override
  public void awaitWake() throws InterruptedException {
    woken.await();
  }

  @Override
  public boolean wake() {
    boolean first = woken.getCount() > 0;
    woken.countDown();
    return first;
  }

  @Override
  public void stop() {
    stopped = true;
  }

  @Override
  public RecordSource open() {
    return this;
  }

  @Override
  public void poll(boolean last) {
    // There is no device work to collect.
  }

  @Override
  public int drain(long[] words, long untilNanos) {
    int filled = 0;
    for (long[] record; (record = records.peek()) != null; filled += record.length) {
      if (filled + record.length > words.length || Records.end(record, 0) - untilNanos > 0) {
        break;
      }
      System.arraycopy(records.remove(), 0, words, filled, record.length);
      room.incrementAndGet();
    }
    return filled;
  }

  @Override
  public boolean isBusy(long lane) {
    return false;
  }

  @Override
  public @Nullable String text(int id) {
    return (String) Symbols.value(id);
  }

  @Override
  public Field field(int key) {
    throw new IllegalArgumentException("java records have no keyed fields");
  }

  @Override
  public void losses(ObjLongConsumer<String> totals) {
    totals.accept("ring_full", lost.get());
  }
}
