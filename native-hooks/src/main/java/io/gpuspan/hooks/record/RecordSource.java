package io.gpuspan.hooks.record;

import io.gpuspan.model.Attributes;
import io.gpuspan.model.CallSite;
import io.gpuspan.model.DeviceIdentity;
import io.gpuspan.model.Libraries;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The reading side of a {@link Core}, for the drain thread. Any thread may look up texts and
 * fields. The defaults are those of a core without native layers.
 */
public interface RecordSource {
  /** A native attribute. */
  record Field(String attribute, Type type) {
    /** In the order of {@code gs_field_type}. */
    public enum Type {
      INTEGER,
      INTEGERS,
      STRING,
      BOOLEAN,
      HEX
    }
  }

  /** A time in which the garbage collector had stopped the world. */
  record Pause(long start, long end) {}

  /** Says that no metric is read, so that only sampling has a use for the times of device work. */
  default void timeOnlyWhatIsKept() {}

  /** Collects finished device work, and closes the batches of threads that have gone quiet. */
  default void collect() {}

  /**
   * Returns the next batch that is wanted and complete, or that is kept, began before {@code
   * overdue} and has news. Null ends a pass over all of them.
   */
  @Nullable RecordedBatch next(long overdue);

  /** Records no further call. Returns whether all calls and device work have ended. */
  boolean windDown();

  /** Stops waiting for device work. The GPU runtimes are left alone from then on. */
  default void collectLast() {}

  /** After that, returns the next batch whose thread is still inside a call, or null. */
  @Nullable RecordedBatch nextUnfinished();

  /** Names a kernel that the options leave out, so that its batches use up no allowance. */
  default void excludeKernel(int kernel) {}

  /** Returns the running total of spans in batches that were left out and never handed on. */
  long spansLeftOut();

  /** Reports, by reason, the running total of spans lost outside any batch. */
  void losses(ObjLongConsumer<String> totals);

  /** Returns what the native layers have counted so far. */
  default List<MetricPoint> metrics() {
    return List.of();
  }

  default @Nullable ProfileSource profile() {
    return null;
  }

  default List<Pause> pausesWithin(long start, long end) {
    return List.of();
  }

  /** Returns the recent device work, of any batch, that was long and overlaps a time. */
  default List<LongWork> longWorkWithin(long start, long end) {
    return List.of();
  }

  /** Returns the flight recorder as it is being written. Any thread may use it and the next two. */
  default @Nullable ByteBuffer flightMemory() {
    return null;
  }

  /** Tells the flight recorder that the process is still alive. Call it before reading that. */
  default void tick() {}

  /** Keeps the batch of an entry in the flight recorder, so that its spans follow if it ends. */
  default void keepStalled(boolean isCommand, int index, long call) {}

  /** Returns the text of a native string id or of a {@link Symbols} string; null for 0. */
  default @Nullable String text(int id) {
    return (String) Symbols.value(id);
  }

  /** Returns what the value of {@link Record#DEVICE_IDENTITY} stands for. */
  default Attributes device(int identity) {
    return DeviceIdentity.parse(text(identity)).addTo(Attributes.builder()).build();
  }

  default Field field(int key) {
    throw new IllegalArgumentException("java records have no keyed fields");
  }

  /** Returns what the core skips to find a line. */
  default Libraries libraries() {
    return new Libraries(Libraries.RUNTIMES);
  }

  /** Returns a thread's id in the operating system if its stack was ever taken, or else -1. */
  default long osThreadOf(Thread thread) {
    return -1;
  }

  /** Returns the line that a symbol stands for, or null for 0. */
  default @Nullable CallSite site(int symbol) {
    return (CallSite) Symbols.value(symbol);
  }
}
