package io.gpuspan.hooks.record;

import io.gpuspan.model.CallSite;
import io.gpuspan.model.Notices;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the Java values that records refer to for good: entry points, call sites, kernel names
 * and error types. Symbols are negative, which sets them apart from the native string ids.
 */
public final class Symbols {
  private static final int CAPACITY = 1 << 16;

  /** Of the flight recorder's 1 MiB of texts, how much the lines that may never run can take. */
  private static final int ROOM_IN_ADVANCE = 384 << 10;

  private static final int TEXT_OVERHEAD = 24;

  private static final Map<Object, Integer> IDS = new ConcurrentHashMap<>();

  /** Written again after each addition, which publishes that. */
  private static volatile @Nullable Object[] values = new Object[64];

  private static @Nullable Core listener;
  private static int takenInAdvance;

  private Symbols() {}

  /** Tells a core the text of each symbol that is made from now on. */
  public static synchronized void publishTo(Core core) {
    listener = core;
  }

  /** Gives that core the source map of a class, for the frames that it names itself. */
  public static synchronized void publishSourceMap(String className, String map) {
    if (listener != null) {
      listener.setSourceMap("L" + className + ";", map);
    }
  }

  /** Returns the symbol shared by all equal values, or 0 when the table is full. */
  public static int of(Object value) {
    Integer known = IDS.get(value);
    if (known != null) {
      return known;
    }
    if (IDS.size() < CAPACITY) {
      return add(value);
    }
    Notices.once(
        "symbols", "too many distinct Java names; further lines, methods and errors go unnamed");
    return 0;
  }

  /**
   * The same for a line of a class that is loading. Once there are very many it returns 0, which
   * leaves the room to those that do run: they are then found on the stack.
   */
  public static synchronized int inAdvance(CallSite site) {
    if (listener != null && !IDS.containsKey(site)) {
      if (takenInAdvance >= ROOM_IN_ADVANCE) {
        return 0;
      }
      takenInAdvance += site.fields().length() + TEXT_OVERHEAD;
    }
    return of(site);
  }

  private static synchronized int add(Object value) {
    int index = IDS.size();
    if (index < CAPACITY && !IDS.containsKey(value)) {
      @Nullable Object[] all = index < values.length ? values : Arrays.copyOf(values, 2 * index);
      all[index] = value;
      values = all;
      if (listener != null) {
        listener.nameSymbol(Integer.MIN_VALUE | index, textOf(value));
      }
      IDS.put(value, Integer.MIN_VALUE | index);
    }
    return IDS.getOrDefault(value, 0);
  }

  private static String textOf(Object value) {
    if (value instanceof String text) { // first, since start-up then loads neither class below
      return text;
    }
    if (value instanceof EntryPoint entry) {
      return entry.binding() == null ? entry.name() : entry.name() + '\0' + entry.binding();
    }
    return value instanceof CallSite site ? site.fields() : value.toString();
  }

  /** Whether the native library made it, for a frame of a stack. See {@link RecordSource#site}. */
  public static boolean isFrame(int symbol) {
    return symbol < 0 && (symbol & Integer.MAX_VALUE) >= CAPACITY;
  }

  /** Returns the value of a symbol, or null for 0. */
  public static @Nullable Object value(int symbol) {
    @Nullable Object[] all = values;
    int index = symbol & Integer.MAX_VALUE;
    return symbol < 0 && index < all.length ? all[index] : null;
  }
}
