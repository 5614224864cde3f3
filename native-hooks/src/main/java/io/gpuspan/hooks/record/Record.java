package io.gpuspan.hooks.record;

import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.CallSite;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One call or piece of device work in a {@link RecordedBatch}. The layout is drawn in record.h. */
@SuppressWarnings("JavaLangClash") // it is what C and the docs call it
public final class Record {
  public static final int HEADER_WORDS = 6;
  public static final int JAVA_FIELDS = 3;

  // The flags that Java code sets or reads.
  public static final int SYNCHRONISES = 1;
  public static final int CHATTY = 2;
  public static final int FELL_BACK = 16;
  public static final int HAS_WAIT_LIST = 32;
  public static final int OF_LIBRARY = 64;
  public static final int USED_NO_GPU = 128;

  // The keys of the fields that Java code reads.
  public static final int KERNEL_NAME = 1;
  public static final int COPY_BYTES = 2;
  public static final int COPY_DIRECTION = 3;
  public static final int QUEUE_WAIT = 4;
  public static final int DEVICE_IDENTITY = 5;
  public static final int QUEUE_ID = 9;
  public static final int SITE = 11;
  public static final int OS_THREAD = 12;
  public static final int OWNER_UNKNOWN = 13;

  /** What {@link #field} returns for a value that was not measured. */
  public static final long ABSENT = Long.MIN_VALUE;

  /** The values of {@code gpu.api}, by {@code gs_api}. */
  public static final List<String> APIS =
      List.of("", "opencl", "hip", "hsa", "cuda", "kfd", "drm", "nvidia", "nvtx", "roctx");

  private static final Layer[] LAYERS = Layer.values();
  private static final Operation[] OPERATIONS = Operation.values();

  private final long[] words;
  private final int at;
  private final int deviceIndex;

  Record(long[] words, int at, int deviceIndex) {
    this.deviceIndex = deviceIndex;
    this.words = words;
    this.at = at;
  }

  /** Returns the length in words of the record that starts with this one. */
  static int length(long head) {
    return HEADER_WORDS + ((int) (head >>> 32) & 0xffff) + ((int) (head >>> 48) + 7) / 8;
  }

  static boolean isSpan(long head) {
    return (head >>> 24 & CHATTY) == 0;
  }

  /** Returns false for a chatty call, which is here only as its children's parent. */
  public boolean isSpan() {
    return isSpan(words[at]);
  }

  /** Returns a number that no other record of the batch has, and that never changes. */
  public int position() {
    return at;
  }

  /** Returns how many device records come before it in its batch. */
  public int deviceIndex() {
    return deviceIndex;
  }

  /** Returns the word that has its layer, API, operation, flags and lengths. */
  public long head() {
    return words[at];
  }

  public Layer layer() {
    return LAYERS[(int) words[at] & 0xff];
  }

  /** Returns an index into {@link #APIS}. */
  public int api() {
    return (int) words[at] >>> 8 & 0xff;
  }

  public Operation operation() {
    return OPERATIONS[(int) words[at] >>> 16 & 0xff];
  }

  public boolean has(int flag) {
    return ((int) words[at] >>> 24 & flag) != 0;
  }

  /** Returns a string id or, on a java record, the symbol of its {@link EntryPoint}. */
  public int name() {
    return (int) words[at + 1];
  }

  /** Returns the string id of the error code, or 0 on success. */
  public int error() {
    return (int) (words[at + 1] >>> 32);
  }

  /** Returns 0 for device work. */
  public long id() {
    return words[at + 2];
  }

  public long parent() {
    return words[at + 3];
  }

  public long start() {
    return words[at + 4];
  }

  public long end() {
    return words[at + 5];
  }

  public int fieldCount() {
    return (int) (words[at] >>> 32) & 0xffff;
  }

  public int keyAt(int index) {
    return (int) (words[at + HEADER_WORDS + index] >>> 56);
  }

  public long valueAt(int index) {
    return words[at + HEADER_WORDS + index] << 8 >> 8;
  }

  /** Returns where a native record first has a field, or -1. An array has one for each element. */
  public int indexOf(int key) {
    for (int i = 0, count = fieldCount(); i < count; i++) {
      if (keyAt(i) == key) {
        return i;
      }
    }
    return -1;
  }

  /** Returns the first value of a native record's field, or {@link #ABSENT}. */
  public long field(int key) {
    int index = indexOf(key);
    return index < 0 ? ABSENT : valueAt(index);
  }

  /** Returns all the values of a native record's field. */
  public List<Long> fields(int key) {
    List<Long> values = new ArrayList<>(3);
    for (int i = 0; i < fieldCount(); i++) {
      if (keyAt(i) == key) {
        values.add(valueAt(i));
      }
    }
    return values;
  }

  /** Returns the string id in a native record's field, or 0. */
  public int stringField(int key) {
    return (int) field(key);
  }

  /** Returns the string id of the kernel that a record of any layer launched, or 0. */
  public int kernel() {
    if (operation() != Operation.LAUNCH) {
      return 0;
    }
    if (layer() != Layer.JAVA) {
      return stringField(KERNEL_NAME);
    }
    return Symbols.value(name()) instanceof EntryPoint entry ? entry.kernelSymbol : 0;
  }

  /** Returns a native failure's description, or the name of a range. It may be empty. */
  public String message() {
    return messageFields()[0];
  }

  /** Returns the attribute that says where a failure's cause may lie, if it has one. */
  public Attributes explanation() {
    String[] fields = messageFields();
    return fields.length < 3
        ? Attributes.empty()
        : Attributes.builder().put(AttributeKey.stringKey(fields[1]), fields[2]).build();
  }

  /** Returns the length of its message, or of a stack's frames. */
  public int messageWords() {
    return ((int) (words[at] >>> 48) + 7) / 8;
  }

  /** Returns a word of that. The padding of the last may hold anything, and is shifted out. */
  public long messageWord(int index) {
    int padding = Math.max(0, (index + 1) * Long.BYTES - (int) (words[at] >>> 48));
    return words[at + HEADER_WORDS + fieldCount() + index] << (padding * Byte.SIZE);
  }

  private String[] messageFields() {
    int bytes = (int) (words[at] >>> 48);
    int count = messageWords();
    ByteBuffer text = ByteBuffer.allocate(count * 8).order(ByteOrder.LITTLE_ENDIAN);
    text.asLongBuffer().put(words, at + HEADER_WORDS + fieldCount(), count);
    return new String(text.array(), 0, bytes, StandardCharsets.UTF_8).split("\0", 3);
  }

  /** Returns the symbol of its {@link CallSite}, or 0. */
  public int site() {
    return layer() == Layer.JAVA ? (int) words[at + HEADER_WORDS] : stringField(SITE);
  }

  /**
   * Returns the thread that made it for a call of its batch, or 0 if that thread made it itself.
   */
  public long adopter() {
    return layer() == Layer.JAVA ? 0 : Math.max(0, field(OS_THREAD));
  }

  /** Whether a runtime's own thread made it, for nobody that is known. */
  public boolean hasUnknownOwner() {
    return layer() != Layer.JAVA && field(OWNER_UNKNOWN) != ABSENT;
  }

  /** Returns the domain of a range, or null for the default one. */
  public @Nullable String domain() {
    String[] fields = messageFields();
    return fields.length < 2 || fields[1].isEmpty() ? null : fields[1];
  }

  /** Whether it is the end of its parent, a range. */
  public boolean isEndOfRange() {
    return !isSpan() && layer() == Layer.RANGE;
  }

  /** Whether the range that it ends has more to it than this batch shows. */
  public boolean isPartialRange() {
    return name() != 0;
  }

  /** Whether it is the stack of its parent. */
  public boolean isStack() {
    return !isSpan() && layer() == Layer.JVM;
  }

  /** Returns false for a stack that has only its first few frames. */
  public boolean isWholeStack() {
    return name() != 0;
  }

  /** Returns the symbols of a stack's frames, innermost first. */
  public int[] frames() {
    int[] frames = new int[(int) (words[at] >>> 48) / Integer.BYTES];
    for (int i = 0; i < frames.length; i++) {
      frames[i] = (int) (words[at + HEADER_WORDS + i / 2] >>> (i % 2 * Integer.SIZE));
    }
    return frames;
  }

  /** Returns the handle in {@link RecentValues#DETAILS} of a java record's details, or 0. */
  public int details() {
    return (int) (words[at + HEADER_WORDS] >>> 32);
  }

  public long threadId() {
    return words[at + HEADER_WORDS + 1];
  }

  /** Returns the handle in {@link RecentValues#THREAD_NAMES}, or 0 for an empty name. */
  public int threadName() {
    return (int) words[at + HEADER_WORDS + 2];
  }
}
