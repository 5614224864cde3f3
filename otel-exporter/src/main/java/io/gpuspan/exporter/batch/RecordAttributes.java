package io.gpuspan.exporter.batch;

import io.gpuspan.exporter.otlp.AttributeCollector;
import io.gpuspan.hooks.record.CallDetails;
import io.gpuspan.hooks.record.CallSite;
import io.gpuspan.hooks.record.EntryPoint;
import io.gpuspan.hooks.record.Labels;
import io.gpuspan.hooks.record.RecentValues;
import io.gpuspan.hooks.record.Record;
import io.gpuspan.hooks.record.RecordSource;
import io.gpuspan.hooks.record.RecordedBatch;
import io.gpuspan.hooks.record.RecordedBatch.Word;
import io.gpuspan.hooks.record.Symbols;
import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads one record's name, status and attributes. */
final class RecordAttributes {
  private static final AttributeKey<String> RANGE_DOMAIN =
      AttributeKey.stringKey("gpu.range.domain");
  private static final AttributeKey<Boolean> RANGE_PARTIAL =
      AttributeKey.booleanKey("gpu.range.partial");

  private final RecordSource source;
  private final AttributeCollector attributes = new AttributeCollector();
  private final @Nullable AttributeKey<?>[] keys = new AttributeKey<?>[256];
  private final StackTexts stacks;

  /** Called from one place, so that C2 compiles each alone. To inline them all takes it 25 MB. */
  private final List<Consumer<RecordNode>> parts =
      List.of(this::putKind, this::putCode, this::putJava, this::putNative, this::putRest);

  private int blocker;
  private long osThread;
  private Attributes labels = Attributes.empty();

  RecordAttributes(RecordSource source) {
    this.source = source;
    stacks = new StackTexts(source);
  }

  /** Names the batch of the records that follow. */
  void batch(RecordedBatch batch, Labels labels) {
    osThread = batch.get(Word.OS_THREAD);
    this.labels = labels.attributes();
  }

  String name(RecordNode node) {
    if (node.layer == Layer.RANGE) {
      String name = node.record.message();
      return name.isEmpty() ? Layer.RANGE.label() : name;
    }
    int name = node.record.name();
    String text =
        node.layer != Layer.JAVA
            ? source.text(name)
            : Symbols.value(name) instanceof EntryPoint entry ? entry.name() : null;
    return text == null ? node.operation.label() : text;
  }

  /** Returns the status description, or null if the record is no failure. */
  @Nullable String failure(RecordNode node) {
    String type = source.text(node.record.error());
    if (type == null) {
      return null;
    }
    CallDetails details =
        node.layer == Layer.JAVA ? RecentValues.DETAILS.value(node.record.details()) : null;
    String message =
        node.layer != Layer.JAVA
            ? node.record.message()
            : details == null ? null : details.message();
    return message == null || message.isEmpty() ? type : message;
  }

  /** {@code blocker} is the string id of what it waited behind, or 0. */
  Attributes of(RecordNode node, int blocker) {
    this.blocker = blocker;
    for (int i = 0; i < parts.size(); i++) {
      parts.get(i).accept(node);
    }
    return attributes.take();
  }

  private void putKind(RecordNode node) {
    attributes
        .put(Keys.LAYER, node.layer.label())
        .put(Keys.OPERATION, node.operation.label())
        .put(Keys.KERNEL_NAME, source.text(node.kernel()))
        .put(Keys.ERROR_TYPE, source.text(node.record.error()));
  }

  private void putRest(RecordNode node) {
    if (node.layer == Layer.RANGE) {
      attributes.put(Keys.API, Record.APIS.get(node.record.api()));
      attributes.put(RANGE_DOMAIN, node.record.domain());
      attributes.put(RANGE_PARTIAL, node.isPartial ? true : null);
    } else if (node.layer != Layer.JAVA) {
      attributes.put(Keys.BLOCKED_BY, source.text(blocker));
    }
    if (node.record.error() != 0) {
      attributes.putAll(node.record.explanation());
    }
    attributes.putAll(labels);
  }

  /** Returns the attributes of the batch's own span. */
  Attributes ofBatch() {
    putOsThread(osThread);
    attributes.put(Keys.LAYER, Layer.BATCH.label()).putAll(labels);
    return attributes.take();
  }

  private void putCode(RecordNode node) {
    if (node.layer == Layer.DEVICE) {
      return;
    }
    long adopter = node.record.adopter();
    putOsThread(adopter == 0 ? osThread : adopter);
    CallSite site = source.site(node.record.site());
    if (site != null) {
      attributes.put(Keys.CODE_FUNCTION, site.function()).put(Keys.CODE_FILE, site.file());
      attributes.put(Keys.CODE_LINE, site.line() > 0 ? Long.valueOf(site.line()) : null);
    }
    Record stack = node.stack;
    if (stack != null) {
      attributes.put(stack.isWholeStack() ? Keys.STACK_TRACE : Keys.CALLERS, stacks.of(stack));
    }
  }

  private void putOsThread(long id) {
    if (id != 0) {
      attributes.putNumber(Keys.OS_THREAD_ID, id);
    }
  }

  private void putJava(RecordNode node) {
    if (node.layer != Layer.JAVA) {
      return;
    }
    Record record = node.record;
    if (Symbols.value(record.name()) instanceof EntryPoint entry) {
      attributes.put(Keys.BINDING, entry.binding());
    }
    attributes.put(Keys.GPU_USED, record.has(Record.USED_NO_GPU) ? false : null);
    attributes.putNumber(Keys.THREAD_ID, record.threadId());
    int threadName = record.threadName();
    attributes.put(
        Keys.THREAD_NAME, threadName == 0 ? "" : RecentValues.THREAD_NAMES.value(threadName));
    CallDetails details = RecentValues.DETAILS.value(record.details());
    if (details != null) {
      attributes.putAll(details.attributes());
    } else if (record.has(Record.FELL_BACK)) {
      attributes.put(Keys.FALLBACK_REASON, "unknown");
    }
    Record copy = node.copy();
    if (copy != null) {
      long bytes = copy.field(Record.COPY_BYTES);
      int direction = copy.stringField(Record.COPY_DIRECTION);
      if (bytes != Record.ABSENT) {
        attributes.putNumber(Keys.COPY_BYTES, bytes);
      }
      attributes.put(Keys.COPY_DIRECTION, source.text(direction));
    }
  }

  private void putNative(RecordNode node) {
    if (node.layer == Layer.JAVA || node.layer == Layer.RANGE) {
      return;
    }
    Record record = node.record;
    attributes.put(Keys.API, Record.APIS.get(record.api()));
    if (node.layer != Layer.DRIVER) {
      long call = node.layer == Layer.DEVICE ? record.parent() : record.id();
      attributes.putNumber(Keys.CORRELATION_ID, call);
    }
    for (int i = 0, count = record.fieldCount(); i < count; i++) {
      int key = record.keyAt(i);
      if ((key == Record.KERNEL_NAME && node.kernel() != 0)
          || key == Record.SITE
          || key == Record.OS_THREAD
          || isRepeat(node, i)) {
        continue;
      }
      long value = record.valueAt(i);
      if (key == Record.DEVICE_IDENTITY) {
        attributes.putAll(source.device((int) value));
        continue;
      }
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
    int key = node.record.keyAt(index);
    for (int i = index - 1; i >= 0; i--) {
      if (node.record.keyAt(i) == key) {
        return true;
      }
    }
    return false;
  }

  private static List<Long> array(RecordNode node, int key) {
    List<Long> elements = new ArrayList<>(3);
    for (int i = 0, count = node.record.fieldCount(); i < count; i++) {
      if (node.record.keyAt(i) == key) {
        elements.add(node.record.valueAt(i));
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
