package io.gpuspan.exporter.batch;

import io.gpuspan.exporter.otlp.AttributeTemplate;
import io.gpuspan.hooks.record.CallDetails;
import io.gpuspan.hooks.record.EntryPoint;
import io.gpuspan.hooks.record.RecentValues;
import io.gpuspan.hooks.record.Record;
import io.gpuspan.hooks.record.RecordSource;
import io.gpuspan.hooks.record.RecordSource.Field;
import io.gpuspan.hooks.record.RecordedBatch.Word;
import io.gpuspan.hooks.record.RecordedCall;
import io.gpuspan.hooks.record.Symbols;
import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.CallSite;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Reads one record's name, status and attributes. A loop's records differ only in a few numbers.
 * All else is their <i>shape</i>, whose texts are looked up and encoded once. One thread uses it.
 */
final class RecordAttributes {
  private static final AttributeKey<String> RANGE_DOMAIN =
      AttributeKey.stringKey("gpu.range.domain");
  private static final int CACHE_BITS = 9;
  private static final long SPREAD = 0x9E3779B97F4A7C15L;
  private static final CallDetails NO_DETAILS = new CallDetails(null, Attributes.empty());
  private static final CallDetails FORGOTTEN_FALLBACK =
      new CallDetails(null, Attributes.builder().put(Keys.FALLBACK_REASON, "unknown").build());

  // Beyond the keys of fields, for the numbers that are none.
  private static final int THREAD_ID = 256;
  private static final int CORRELATION_ID = 257;

  /** The first three hold all that the rest was made from. */
  @SuppressWarnings("ArrayRecordComponent") // never compared or shared
  record Shape(
      long[] words,
      Attributes labels,
      CallDetails details,
      String name,
      @Nullable String failure,
      AttributeTemplate template) {}

  private final RecordSource source;
  private final @Nullable Shape[] shapes = new Shape[1 << CACHE_BITS];

  // Of the record in hand.
  private long[] words = new long[64];
  private int length;
  private long hash;
  private final int[] numberKeys = new int[CORRELATION_ID + 1];
  private final long[] numbers = new long[CORRELATION_ID + 1];
  private int numberCount;

  RecordAttributes(RecordSource source) {
    this.source = source;
  }

  /** Takes a record in hand. {@code blocker} is the string id of what it waited behind, or 0. */
  Shape read(RecordNode node, KeptBatch kept, int blocker) {
    split(node, kept.batch().get(Word.OS_THREAD), blocker);
    Attributes labels = kept.labels().attributes();
    CallDetails details = detailsOf(node.record); // equal ones may have different handles
    long all = hash + labels.hashCode() + details.attributes().hashCode();
    int slot = (int) ((all * SPREAD) >>> (Long.SIZE - CACHE_BITS));
    Shape shape = shapes[slot];
    if (shape == null
        || !Arrays.equals(shape.words, 0, shape.words.length, words, 0, length)
        || !shape.labels.equals(labels)
        || !shape.details.attributes().equals(details.attributes())
        || !Objects.equals(shape.details.message(), details.message())) {
      shape = describe(node, labels, details, blocker);
      shapes[slot] = shape;
    }
    return shape;
  }

  /** Returns the numbers of the record in hand, for its shape's template. */
  long[] numbers() {
    return Arrays.copyOf(numbers, numberCount);
  }

  /** Sorts all that {@link #describe} reads into words of the shape, and the rest into numbers. */
  private void split(RecordNode node, long osThread, int blocker) {
    Record record = node.record;
    hash = length = numberCount = 0;
    wordsOf(record);
    word(node.kernel(), node.isPartial ? 1 : blocker);
    if (node.layer != Layer.DEVICE) {
      long adopter = record.adopter();
      if (adopter != 0 || osThread != 0) {
        number(Record.OS_THREAD, adopter != 0 ? adopter : osThread);
      }
    }
    if (node.layer == Layer.JAVA) {
      splitJava(node);
    } else {
      splitFields(node);
    }
    if (node.stack != null) {
      wordsOf(node.stack);
    }
  }

  private void splitJava(RecordNode node) {
    Record copy = node.copy();
    word(node.record.site(), node.record.threadName());
    word(copy == null ? 0 : copy.stringField(Record.COPY_DIRECTION));
    number(THREAD_ID, node.record.threadId());
    if (copy != null && copy.field(Record.COPY_BYTES) != Record.ABSENT) {
      number(Record.COPY_BYTES, copy.field(Record.COPY_BYTES));
    }
  }

  private void splitFields(RecordNode node) {
    Record record = node.record;
    if (node.layer == Layer.API || node.layer == Layer.DEVICE) {
      number(CORRELATION_ID, node.layer == Layer.DEVICE ? record.parent() : record.id());
    }
    for (int i = 0, count = record.fieldCount(); i < count; i++) {
      int key = record.keyAt(i);
      if (!isShown(node, key) || source.field(key).type() != Field.Type.INTEGER) {
        word(record.valueAt(i) << Byte.SIZE | key);
      } else if (record.indexOf(key) == i) {
        number(key, record.valueAt(i));
      }
    }
  }

  /** Whether a field is the attribute that it is declared as. */
  private static boolean isShown(RecordNode node, int key) {
    return node.layer != Layer.RANGE
        && key != Record.SITE
        && key != Record.OS_THREAD
        && key != Record.DEVICE_IDENTITY
        && (key != Record.KERNEL_NAME || node.kernel() == 0);
  }

  private void wordsOf(Record record) {
    word(record.head());
    word(record.name(), record.error());
    for (int i = 0, count = record.messageWords(); i < count; i++) {
      word(record.messageWord(i));
    }
  }

  private void word(int high, int low) {
    word((long) high << Integer.SIZE | Integer.toUnsignedLong(low));
  }

  private void word(long word) {
    if (length == words.length) {
      words = Arrays.copyOf(words, 2 * length);
    }
    words[length++] = word;
    hash = (hash + word) * SPREAD;
  }

  private void number(int key, long value) {
    word(key);
    numberKeys[numberCount] = key;
    numbers[numberCount++] = value;
  }

  private Shape describe(RecordNode node, Attributes labels, CallDetails details, int blocker) {
    Record record = node.record;
    boolean isJava = node.layer == Layer.JAVA;
    EntryPoint entry = isJava && Symbols.value(record.name()) instanceof EntryPoint it ? it : null;
    Record copy = isJava ? node.copy() : null;
    String error = source.text(record.error());
    Attributes.Builder attributes =
        new RecordedCall(
                node.layer,
                node.operation,
                isJava ? null : Record.APIS.get(record.api()),
                entry == null ? null : entry.binding(),
                source.text(node.kernel()),
                copy == null ? null : source.text(copy.stringField(Record.COPY_DIRECTION)),
                error,
                node.layer == Layer.DEVICE ? null : source.site(record.site()),
                isJava ? threadName(record) : null)
            .attributes();
    if (node.stack != null && node.layer != Layer.DEVICE) {
      putStack(node.stack, attributes);
    }
    String name;
    String message = record.message();
    if (isJava) {
      name = entry == null ? null : entry.name();
      message = details.message();
      attributes
          .put(Keys.GPU_USED, record.has(Record.USED_NO_GPU) ? false : null)
          .putAll(details.attributes());
    } else if (node.layer == Layer.RANGE) {
      name = message.isEmpty() ? Layer.RANGE.label() : message;
      attributes
          .put(RANGE_DOMAIN, record.domain())
          .put(Keys.RANGE_PARTIAL, node.isPartial ? true : null);
    } else {
      name = source.text(record.name());
      putFields(node, attributes.put(Keys.BLOCKED_BY, source.text(blocker)));
    }
    if (record.error() != 0) {
      attributes.putAll(record.explanation());
    }
    return new Shape(
        Arrays.copyOf(words, length),
        labels,
        details,
        RecordedCall.name(name, node.operation),
        error == null || message == null || message.isEmpty() ? error : message,
        new AttributeTemplate(attributes.putAll(labels).build(), numberKeys()));
  }

  private static @Nullable String threadName(Record record) {
    return record.threadName() == 0 ? "" : RecentValues.THREAD_NAMES.value(record.threadName());
  }

  private static CallDetails detailsOf(Record record) {
    CallDetails known =
        record.layer() == Layer.JAVA && record.details() != 0
            ? RecentValues.DETAILS.value(record.details())
            : null;
    return known != null ? known : record.has(Record.FELL_BACK) ? FORGOTTEN_FALLBACK : NO_DETAILS;
  }

  /** A stack that is not whole is given without its first frame, which is the span's own line. */
  private void putStack(Record stack, Attributes.Builder attributes) {
    StringJoiner text = new StringJoiner("\n");
    int[] frames = stack.frames();
    for (int i = stack.isWholeStack() ? 0 : 1; i < frames.length; i++) {
      CallSite site = source.site(frames[i]);
      if (site != null) {
        text.add(site.frame());
      }
    }
    attributes.put(stack.isWholeStack() ? Keys.STACK_TRACE : Keys.CALLERS, text.toString());
  }

  private void putFields(RecordNode node, Attributes.Builder attributes) {
    Record record = node.record;
    for (int i = 0; i < record.fieldCount(); i++) {
      int key = record.keyAt(i);
      long value = record.valueAt(i);
      if (key == Record.DEVICE_IDENTITY) {
        attributes.putAll(source.device((int) value));
      } else if (isShown(node, key) && record.indexOf(key) == i) {
        Field field = source.field(key);
        Object typed =
            switch (field.type()) {
              case INTEGER -> null; // it is among the numbers
              case BOOLEAN -> value != 0;
              case STRING -> source.text((int) value);
              case HEX -> "0x" + Long.toHexString(value);
              case INTEGERS -> record.fields(key);
            };
        if (typed != null) {
          attributes.put(AttributeKey.fitting(field.attribute(), typed), typed);
        }
      }
    }
  }

  private List<AttributeKey<?>> numberKeys() {
    List<AttributeKey<?>> keys = new ArrayList<>(numberCount);
    for (int i = 0; i < numberCount; i++) {
      keys.add(
          switch (numberKeys[i]) {
            case THREAD_ID -> Keys.THREAD_ID;
            case CORRELATION_ID -> Keys.CORRELATION_ID;
            case Record.OS_THREAD -> Keys.OS_THREAD_ID;
            case Record.COPY_BYTES -> Keys.COPY_BYTES;
            default -> AttributeKey.longKey(source.field(numberKeys[i]).attribute());
          });
    }
    return keys;
  }
}
