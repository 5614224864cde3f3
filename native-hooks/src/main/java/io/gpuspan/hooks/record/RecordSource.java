package io.gpuspan.hooks.record;

import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The reading side of a {@link Transport}, for the drain thread. Any thread may look up texts and
 * fields.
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

  /** Collects finished device work. After the last call the GPU runtimes are left alone. */
  void poll(boolean last);

  /**
   * Fills {@code words} with whole records written before {@code untilNanos}, each after all that
   * caused it. Returns the number of words filled, which is 0 once none is left.
   */
  int drain(long[] words, long untilNanos);

  /** Whether this lane's thread is known to be inside a call. */
  boolean isBusy(long lane);

  /** Returns the text of a native string id or of a {@link Symbols} string; null for 0. */
  @Nullable String text(int id);

  Field field(int key);

  /** Reports, by reason, the running total of spans lost before they could be drained. */
  void losses(ObjLongConsumer<String> totals);
}
