package io.gpuspan.hooks.record;

import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Reads the record that starts at {@code words[at]}. The layout is drawn in record.h. */
public final class Records {
  public static final int HEADER_WORDS = 9;

  public static final int SYNCHRONISES = 1;
  public static final int NO_SPAN = 2;
  public static final int MORE_FOLLOWS = 4;

  /** On java records: the application's span was sampled. */
  public static final int PARENT_SAMPLED = 8;

  /** On java records: the work left the device for Java threads. */
  public static final int FELL_BACK = 16;

  public static final int KERNEL_NAME = 1;
  public static final int COPY_BYTES = 2;
  public static final int COPY_DIRECTION = 3;
  public static final int QUEUE_WAIT = 4;
  public static final int DEVICE_NAME = 5;
  public static final int MEMORY_CHANGE = 6;

  /** What {@link #field} returns for a value that was not measured. */
  public static final long ABSENT = Long.MIN_VALUE;

  /** Set in a lane that is a Java thread id, not an operating system one. */
  public static final long JAVA_LANE = 1L << 62;

  /** Far above the ids of native records, which count up from 1. */
  static final long FIRST_JAVA_ID = 1L << 61;

  /** The values of {@code gpu.api}, by {@code gs_api}. */
  public static final List<String> APIS =
      List.of("", "opencl", "hip", "hsa", "cuda", "kfd", "drm", "nvidia");

  // A java record has these whole words in place of keyed fields.
  static final int JAVA_FIELDS = 6;
  private static final int SITE_AND_NOTE = HEADER_WORDS;
  private static final int THREAD = HEADER_WORDS + 1;
  private static final int THREAD_NAME = HEADER_WORDS + 2;
  private static final int TRACE_HIGH = HEADER_WORDS + 3;
  private static final int TRACE_LOW = HEADER_WORDS + 4;
  private static final int APPLICATION_SPAN = HEADER_WORDS + 5;

  private static final Layer[] LAYERS = Layer.values();
  private static final Operation[] OPERATIONS = Operation.values();

  private Records() {}

  /** Returns word 0 of a record that has no message. */
  @SuppressWarnings("EnumOrdinal") // record.h numbers them the same way
  public static long head(Layer layer, int api, Operation operation, int flags, int fields) {
    return layer.ordinal()
        | api << 8
        | operation.ordinal() << 16
        | flags << 24
        | (long) fields << 32;
  }

  /** Returns the record's length in words. */
  public static int length(long[] words, int at) {
    return HEADER_WORDS + fieldCount(words, at) + (messageBytes(words, at) + 7) / 8;
  }

  public static Layer layer(long[] words, int at) {
    return LAYERS[(int) words[at] & 0xff];
  }

  /** Returns an index into {@link #APIS}. */
  public static int api(long[] words, int at) {
    return (int) words[at] >>> 8 & 0xff;
  }

  public static Operation operation(long[] words, int at) {
    return OPERATIONS[(int) words[at] >>> 16 & 0xff];
  }

  public static boolean has(long[] words, int at, int flag) {
    return ((int) words[at] >>> 24 & flag) != 0;
  }

  /** Returns how many spans the record stands for: 1 or 0. */
  public static int spans(long[] words, int at) {
    return has(words, at, NO_SPAN) ? 0 : 1;
  }

  /** Returns a string id or, on a java record, the symbol of its {@link EntryPoint}. */
  public static int name(long[] words, int at) {
    return (int) words[at + 1];
  }

  /** Returns the string id of the error code, or 0 on success. */
  public static int error(long[] words, int at) {
    return (int) (words[at + 1] >>> 32);
  }

  public static long id(long[] words, int at) {
    return words[at + 2];
  }

  public static long parent(long[] words, int at) {
    return words[at + 3];
  }

  public static boolean hasNativeParent(long[] words, int at) {
    return parent(words, at) != 0 && parent(words, at) < FIRST_JAVA_ID;
  }

  public static long lane(long[] words, int at) {
    return words[at + 4];
  }

  public static long start(long[] words, int at) {
    return words[at + 5];
  }

  public static long end(long[] words, int at) {
    return words[at + 6];
  }

  public static long written(long[] words, int at) {
    return words[at + 7];
  }

  public static int pending(long[] words, int at) {
    return (int) words[at + 8];
  }

  public static int fieldCount(long[] words, int at) {
    return (int) (words[at] >>> 32) & 0xffff;
  }

  public static int keyAt(long[] words, int at, int index) {
    return (int) (words[at + HEADER_WORDS + index] >>> 56);
  }

  public static long valueAt(long[] words, int at, int index) {
    return words[at + HEADER_WORDS + index] << 8 >> 8;
  }

  /** Returns the first value of a native record's field, or {@link #ABSENT}. */
  public static long field(long[] words, int at, int key) {
    for (int i = 0, count = fieldCount(words, at); i < count; i++) {
      if (keyAt(words, at, i) == key) {
        return valueAt(words, at, i);
      }
    }
    return ABSENT;
  }

  /** Returns the string id in a native record's field, or 0. */
  public static int stringField(long[] words, int at, int key) {
    return (int) field(words, at, key);
  }

  /** Returns the string id of the kernel that a record of any layer launched, or 0. */
  public static int kernel(long[] words, int at) {
    if (operation(words, at) != Operation.LAUNCH) {
      return 0;
    }
    if (layer(words, at) != Layer.JAVA) {
      return stringField(words, at, KERNEL_NAME);
    }
    return Symbols.value(name(words, at)) instanceof EntryPoint entry ? entry.kernelSymbol : 0;
  }

  public static String message(long[] words, int at) {
    int bytes = messageBytes(words, at);
    int count = (bytes + 7) / 8;
    ByteBuffer text = ByteBuffer.allocate(count * 8).order(ByteOrder.LITTLE_ENDIAN);
    text.asLongBuffer().put(words, at + HEADER_WORDS + fieldCount(words, at), count);
    return new String(text.array(), 0, bytes, StandardCharsets.UTF_8);
  }

  private static int messageBytes(long[] words, int at) {
    return (int) (words[at] >>> 48);
  }

  /** Returns the symbol of a java record's {@link CallSite}, or 0. */
  public static int site(long[] words, int at) {
    return (int) words[at + SITE_AND_NOTE];
  }

  /** Returns the handle in {@link RecentValues} of a java record's {@link CallDetails}. */
  public static int note(long[] words, int at) {
    return (int) (words[at + SITE_AND_NOTE] >>> 32);
  }

  public static long threadId(long[] words, int at) {
    return words[at + THREAD];
  }

  /**
   * Returns the handle in {@link RecentValues} of a java record's thread name; 0 if it is empty.
   */
  public static int threadName(long[] words, int at) {
    return (int) words[at + THREAD_NAME];
  }

  public static long traceHigh(long[] words, int at) {
    return words[at + TRACE_HIGH];
  }

  public static long traceLow(long[] words, int at) {
    return words[at + TRACE_LOW];
  }

  /** Returns the id of the application's span around a java record, or 0. */
  public static long applicationSpan(long[] words, int at) {
    return words[at + APPLICATION_SPAN];
  }
}
