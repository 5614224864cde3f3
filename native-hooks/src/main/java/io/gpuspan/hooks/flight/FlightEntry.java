package io.gpuspan.hooks.flight;

import io.gpuspan.hooks.record.Record;
import io.gpuspan.hooks.record.RecordedCall;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.CallSite;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import io.gpuspan.model.TraceIds;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A call, or a command that a call has enqueued: a {@code gs_entry}, with its names looked up.
 *
 * @param index its place in its section
 * @param id the call's
 * @param end when the call returned, or 0
 * @param isAdopted a runtime's own thread makes it, for the command of another call
 * @param subject the kernel, or the copy's direction
 * @param queue its number, or 0; the same for the device
 * @param count how many commands it stands for
 */
public record FlightEntry(
    int index,
    long id,
    long parent,
    long start,
    long end,
    @Nullable Request request,
    Caller caller,
    Layer layer,
    Operation operation,
    int flags,
    boolean isAdopted,
    @Nullable String api,
    @Nullable String binding,
    String name,
    @Nullable CallSite site,
    @Nullable String subject,
    @Nullable String error,
    long batch,
    long bytes,
    int queue,
    int device,
    long count)
    implements Comparable<FlightEntry> {

  /** The application's span. */
  public record Request(String traceId, long span) {}

  /** A thread. What it lacks, or is not known, is 0 or null. */
  public record Caller(long javaId, long osId, @Nullable String name) {}

  // Offsets in bytes.
  static final int PARENT = 8;
  static final int START = 16;
  static final int END = 80;

  /** The queue of a wait for something that no queue does, such as a user's event. */
  static final int NO_QUEUE = 0xffff;

  private static final int WORDS = 15;
  private static final int SEALED_WORDS = 10;

  private static final Layer[] LAYERS = Layer.values();
  private static final Operation[] OPERATIONS = Operation.values();

  /** Returns null if the entry is damaged, or changed while it was read. */
  static @Nullable FlightEntry read(FlightFile file, int at, int index) {
    long[] words = file.words(at, WORDS);
    int layer = (int) words[9] & 0xff;
    int operation = (int) (words[14] >>> 32) & 0xff;
    long start = words[START / 8];
    long end = words[END / 8];
    if (words[0] == 0
        || file.words(at, 1)[0] != words[0]
        || !FlightFile.isSealed(words, SEALED_WORDS)
        || layer == 0
        || layer >= LAYERS.length
        || operation >= OPERATIONS.length
        || !FlightFile.isTime(start)
        || (end != 0 && (end < start || !FlightFile.isTime(end)))) {
      return null;
    }
    FlightTexts texts = file.texts;
    String name = texts.text((int) words[8]);
    int handle = (int) (words[7] >>> 32);
    // A native call on its own knows at most the id of its Java thread.
    boolean isUnnamed =
        handle == 0 && words[6] != 0 && (words[PARENT / 8] != 0 || LAYERS[layer] == Layer.JAVA);
    String threadName = isUnnamed ? "" : texts.threadName(handle);
    CallSite site = texts.site((int) (words[8] >>> 32));
    FlightFile.Sighting seen = file.sightings().get(words[0]);
    if (seen != null) {
      threadName = seen.threadName();
      site = site != null ? site : seen.site();
    }
    int error = (int) (words[13] >>> 32);
    return new FlightEntry(
        index,
        words[0],
        words[PARENT / 8],
        start,
        end,
        words[5] == 0 ? null : new Request(TraceIds.of(words[3], words[4]), words[5]),
        new Caller(words[6], words[7] & 0xffffffffL, threadName),
        LAYERS[layer],
        OPERATIONS[operation],
        (int) (words[14] >>> 40) & 0xff,
        words[14] >>> 56 != 0,
        FlightFile.api(words[9] >>> 8 & 0xff),
        LAYERS[layer] == Layer.JAVA ? texts.field((int) words[8], 1) : null,
        RecordedCall.name(name, OPERATIONS[operation]),
        site,
        texts.text((int) words[13]),
        error == 0 ? null : Objects.requireNonNullElse(texts.text(error), "_OTHER"),
        words[11],
        Math.max(0, words[12]),
        (int) words[14] & 0xffff,
        (int) words[14] >>> 16,
        1 + (file.words(at + 8 * WORDS, 1)[0] & Integer.MAX_VALUE));
  }

  /** Returns the Java call that shares this call's entry, or null. Version 1 has none. */
  @Nullable FlightEntry javaParent(FlightFile file, int at) {
    int text = (int) (file.words(at + 8 * WORDS, 1)[0] >>> 32);
    String javaName = file.texts.text(text);
    if (javaName == null || parent == 0 || file.words(at, 1)[0] != id) {
      return null;
    }
    String javaBinding = file.texts.field(text, 1);
    return new FlightEntry(
        index,
        parent,
        0,
        start,
        end,
        request,
        caller,
        Layer.JAVA,
        operation,
        flags,
        false,
        null,
        javaBinding,
        javaName,
        site,
        null,
        null,
        batch,
        0,
        0,
        0,
        1);
  }

  /** Whether it may be at work on the CPU, or through an API that is not traced. */
  boolean isOfLibrary() {
    return layer == Layer.JAVA && (flags & Record.OF_LIBRARY) != 0;
  }

  /** Puts the older first. */
  @Override
  public int compareTo(FlightEntry other) {
    return Long.compare(start, other.start);
  }

  boolean hasWaitList() {
    return (flags & Record.HAS_WAIT_LIST) != 0;
  }

  public boolean hasEnded() {
    return end != 0;
  }

  boolean waits() {
    return (flags & Record.SYNCHRONISES) != 0 || operation == Operation.SYNC;
  }

  /** Whether it is a span only when it fails or hangs. */
  public boolean isChatty() {
    return (flags & Record.CHATTY) != 0;
  }

  public @Nullable String kernel() {
    return operation == Operation.LAUNCH ? subject : null;
  }

  /** Returns what its command is called: the kernel, or else the function that enqueued it. */
  public String work() {
    return Objects.requireNonNullElse(kernel(), name);
  }

  /** Returns the attributes that its span has on any layer. */
  public Attributes.Builder attributes(Layer shownAs) {
    String direction = operation == Operation.COPY ? subject : null;
    Attributes.Builder attributes =
        new RecordedCall(
                shownAs, operation, api, binding, kernel(), direction, error, site, caller.name)
            .attributes();
    if (bytes > 0) {
      attributes.put(operation == Operation.COPY ? Keys.COPY_BYTES : Keys.MEMORY_BYTES, bytes);
    }
    if (shownAs != Layer.DEVICE) {
      attributes
          .put(Keys.THREAD_ID, caller.javaId == 0 ? null : caller.javaId)
          .put(Keys.OS_THREAD_ID, caller.osId == 0 ? null : caller.osId);
    }
    return attributes;
  }
}
