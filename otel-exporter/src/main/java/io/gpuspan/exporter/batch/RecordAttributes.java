package io.gpuspan.exporter.batch;

import io.gpuspan.exporter.otlp.AttributeCollector;
import io.gpuspan.hooks.record.CallDetails;
import io.gpuspan.hooks.record.CallSite;
import io.gpuspan.hooks.record.EntryPoint;
import io.gpuspan.hooks.record.RecentValues;
import io.gpuspan.hooks.record.RecordSource;
import io.gpuspan.hooks.record.Records;
import io.gpuspan.hooks.record.Symbols;
import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads one record's name, status and attributes. */
final class RecordAttributes {
  private final RecordSource source;
  private final AttributeCollector attributes = new AttributeCollector();
  private final @Nullable AttributeKey<?>[] keys = new AttributeKey<?>[256];

  RecordAttributes(RecordSource source) {
    this.source = source;
  }

  String name(RecordNode node) {
    int name = Records.name(node.words, node.at);
    String text =
        node.layer != Layer.JAVA
            ? source.text(name)
            : Symbols.value(name) instanceof EntryPoint entry ? entry.name() : null;
    return text == null ? node.operation.label() : text;
  }

  /** Returns the status description, or null if the record is no failure. */
  @Nullable String failure(RecordNode node) {
    String type = source.text(Records.error(node.words, node.at));
    if (type == null) {
      return null;
    }
    String message =
        node.layer == Layer.JAVA
            ? RecentValues.value(Records.note(node.words, node.at)) instanceof CallDetails details
                ? details.message()
                : null
            : Records.message(node.words, node.at);
    return message == null || message.isEmpty() ? type : message;
  }

  Attributes of(RecordNode node) {
    attributes
        .put(Keys.LAYER, node.layer.label())
        .put(Keys.OPERATION, node.operation.label())
        .put(Keys.KERNEL_NAME, source.text(node.kernel()))
        .put(Keys.ERROR_TYPE, source.text(Records.error(node.words, node.at)));
    if (node.layer != Layer.DEVICE) {
      putOsThread(node);
    }
    if (node.layer == Layer.JAVA) {
      putJava(node);
    } else {
      putNative(node);
    }
    return attributes.take();
  }

  /** Returns the attributes of the span of the batch that begins with this record. */
  Attributes ofBatch(RecordNode first) {
    putOsThread(first);
    return attributes.put(Keys.LAYER, Layer.BATCH.label()).take();
  }

  private void putOsThread(RecordNode node) {
    long lane = Records.lane(node.words, node.at);
    if ((lane & Records.JAVA_LANE) == 0) {
      attributes.putNumber(Keys.OS_THREAD_ID, lane);
    }
  }

  private void putJava(RecordNode node) {
    long[] words = node.words;
    int at = node.at;
    if (Symbols.value(Records.name(words, at)) instanceof EntryPoint entry) {
      attributes.put(Keys.BINDING, entry.binding());
    }
    if (Symbols.value(Records.site(words, at)) instanceof CallSite site) {
      attributes.put(Keys.CODE_FUNCTION, site.function()).put(Keys.CODE_FILE, site.file());
      attributes.put(Keys.CODE_LINE, site.line() > 0 ? Long.valueOf(site.line()) : null);
    }
    attributes.putNumber(Keys.THREAD_ID, Records.threadId(words, at));
    int threadName = Records.threadName(words, at);
    attributes.put(
        Keys.THREAD_NAME, threadName == 0 ? "" : (String) RecentValues.value(threadName));
    if (RecentValues.value(Records.note(words, at)) instanceof CallDetails details) {
      attributes.putAll(details.attributes());
    } else if (Records.has(words, at, Records.FELL_BACK)) {
      attributes.put(Keys.FALLBACK_REASON, "unknown");
    }
    RecordNode copy = node.copy();
    if (copy != null) {
      long bytes = Records.field(words, copy.at, Records.COPY_BYTES);
      int direction = Records.stringField(words, copy.at, Records.COPY_DIRECTION);
      if (bytes != Records.ABSENT) {
        attributes.putNumber(Keys.COPY_BYTES, bytes);
      }
      attributes.put(Keys.COPY_DIRECTION, source.text(direction));
    }
  }

  private void putNative(RecordNode node) {
    long[] words = node.words;
    int at = node.at;
    attributes.put(Keys.API, Records.APIS.get(Records.api(words, at)));
    if (node.layer != Layer.DRIVER) {
      long call = node.layer == Layer.DEVICE ? Records.parent(words, at) : node.id();
      attributes.putNumber(Keys.CORRELATION_ID, call);
    }
    for (int i = 0, count = Records.fieldCount(words, at); i < count; i++) {
      int key = Records.keyAt(words, at, i);
      if (key == Records.MEMORY_CHANGE
          || (key == Records.KERNEL_NAME && node.kernel() != 0)
          || isRepeat(node, i)) {
        continue;
      }
      long value = Records.valueAt(words, at, i);
      RecordSource.Field field = source.field(key);
      switch (field.type()) {
        case INTEGER -> attributes.putNumber(attributeKey(key, field), value);
        case BOOLEAN -> attributes.put(attributeKey(key, field), value != 0);
        case STRING -> attributes.put(attributeKey(key, field), source.text((int) value));
        case HEX -> attributes.put(attributeKey(key, field), "0x" + Long.toHexString(value));
        case INTEGERS -> attributes.put(attributeKey(key, field), array(node, key));
      }
    }
  }

  /** Whether an earlier field has the same key, as the later elements of an array do. */
  private static boolean isRepeat(RecordNode node, int index) {
    int key = Records.keyAt(node.words, node.at, index);
    for (int i = index - 1; i >= 0; i--) {
      if (Records.keyAt(node.words, node.at, i) == key) {
        return true;
      }
    }
    return false;
  }

  private static List<Long> array(RecordNode node, int key) {
    List<Long> elements = new ArrayList<>(3);
    for (int i = 0, count = Records.fieldCount(node.words, node.at); i < count; i++) {
      if (Records.keyAt(node.words, node.at, i) == key) {
        elements.add(Records.valueAt(node.words, node.at, i));
      }
    }
    return elements;
  }

  @SuppressWarnings("unchecked") // putNative makes the value from the same type
  private <T> AttributeKey<T> attributeKey(int key, RecordSource.Field field) {
    AttributeKey<?> known = keys[key];
    if (known == null) {
      known =
          switch (field.type()) {
            case INTEGER -> AttributeKey.longKey(field.attribute());
            case BOOLEAN -> AttributeKey.booleanKey(field.attribute());
            case STRING, HEX -> AttributeKey.stringKey(field.attribute());
            case INTEGERS -> AttributeKey.longArrayKey(field.attribute());
          };
      keys[key] = known;
    }
    return (AttributeKey<T>) known;
  }
}
