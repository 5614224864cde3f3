package io.gpuspan.exporter.otlp;

import static io.gpuspan.exporter.otlp.Field.ProtoType.*;

import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.OtherValue;
import io.opentelemetry.sdk.common.export.MessageWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One request at a time, as protobuf or JSON, in a buffer that is used again. A request lists its
 * fields once, for both. The SDK's encoders could not keep up with a loop of small launches.
 */
public abstract sealed class Encoding implements MessageWriter permits Json, Protobuf {
  /** Spans, metrics or a profile to be exported together. */
  public interface Request {
    void writeTo(Encoding out);
  }

  static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  // The same for spans and metrics.
  private static final Field RESOURCE = new Field(1, "resource", MESSAGE);
  private static final Field RESOURCE_ATTRIBUTES = new Field(1, "attributes", REPEATED_MESSAGE);
  private static final Field SCOPE = new Field(1, "scope", MESSAGE);
  private static final Field SCOPE_NAME = new Field(1, "name", BYTES);

  // common.proto
  private static final Field KEY = new Field(1, "key", BYTES);
  private static final Field VALUE = new Field(2, "value", MESSAGE);
  private static final Field INT_VALUE = new Field(3, "intValue", INT64);
  private static final Field STRING_VALUE = new Field(1, "stringValue", BYTES);
  private static final Field BOOL_VALUE = new Field(2, "boolValue", BOOL);
  private static final Field DOUBLE_VALUE = new Field(4, "doubleValue", DOUBLE);
  private static final Field ARRAY_VALUE = new Field(5, "arrayValue", MESSAGE);
  private static final Field KVLIST_VALUE = new Field(6, "kvlistValue", MESSAGE);
  private static final Field BYTES_VALUE = new Field(7, "bytesValue", BYTES);
  private static final Field VALUES = new Field(1, "values", REPEATED_MESSAGE);

  private static final int CACHED_TEXTS = 1 << 9;
  private static final int LONGEST_CACHED_TEXT = 1000;

  /** OkHttp pools its buffers for writes of up to this size, and makes garbage of larger ones. */
  private static final int PIECE_BYTES = 32 << 10;

  @SuppressWarnings("ArrayRecordComponent") // never compared or shared
  private record Text(String value, byte[] encoded) {}

  private final @Nullable Text[] texts = new Text[CACHED_TEXTS];
  byte[] bytes = new byte[4096];
  int size;

  /** Replaces the buffer's contents. */
  public abstract Encoding encode(Request request);

  /** Begins a message whose length will probably take so many bytes in protobuf. */
  abstract void begin(Field field, int lengthBytes);

  final void begin(Field field) {
    begin(field, 1);
  }

  abstract void end();

  /** Goes before the messages of a repeated field, even if there are none. */
  void beginList(Field field) {}

  void endList() {}

  abstract void number(Field field, long value);

  abstract void numbers(Field field, long[] values);

  final void real(Field field, double value) {
    number(field, Double.doubleToRawLongBits(value));
  }

  /** For a field whose absence means 0. */
  final void unlessZero(Field field, long value) {
    if (value != 0) {
      number(field, value);
    }
  }

  abstract void spanId(Field field, long id);

  abstract void traceId(Field field, String id);

  abstract void base64(Field field, String encoded);

  abstract byte[] encodeText(String text);

  abstract void text(Field field, byte[] encoded);

  /** The same few texts come again and again, so their encoded form is kept. */
  final void text(Field field, String value) {
    int slot = value.hashCode() & (CACHED_TEXTS - 1);
    Text text = texts[slot];
    if (text == null || !text.value.equals(value)) {
      text = new Text(value, encodeText(value));
      texts[slot] = value.length() <= LONGEST_CACHED_TEXT ? text : null;
    }
    text(field, text.encoded);
  }

  final void unlessEmpty(Field field, String value) {
    if (!value.isEmpty()) {
      text(field, value);
    }
  }

  /** Writes one process's part of a request, around its spans or metrics. */
  final void process(Field process, Attributes resource, Field scopes, Runnable items) {
    begin(process, 3);
    begin(RESOURCE);
    attributes(RESOURCE_ATTRIBUTES, resource);
    end();
    beginList(scopes);
    begin(scopes, 3);
    begin(SCOPE);
    text(SCOPE_NAME, "gpuspan");
    end();
    items.run();
    end();
    endList();
    end();
  }

  final void attributes(Field field, Attributes attributes) {
    beginList(field);
    if (attributes instanceof AttributeTemplate.Filled filled) {
      filled.writeTo(this, field);
    } else {
      pairs(field, attributes);
    }
    endList();
  }

  final void pairs(Field field, Attributes attributes) {
    for (int i = 0; i < attributes.size(); i++) {
      pair(field, attributes.key(i), attributes.value(i));
    }
  }

  final void pair(Field field, AttributeKey<?> key, Object value) {
    begin(field);
    text(KEY, key.name());
    anyValue(VALUE, value);
    end();
  }

  /** Takes a span's attribute of a short name as it was encoded with 0, and gives it this value. */
  abstract void withNumber(byte[] attribute, long value);

  final void anyValue(Field field, Object value) {
    begin(field);
    if (value instanceof String text) {
      text(STRING_VALUE, text);
    } else if (value instanceof Long number) {
      number(INT_VALUE, number);
    } else if (value instanceof Boolean flag) {
      number(BOOL_VALUE, flag ? 1 : 0);
    } else if (value instanceof Double real) {
      real(DOUBLE_VALUE, real);
    } else if (value instanceof List<?> elements) {
      begin(ARRAY_VALUE);
      beginList(VALUES);
      elements.forEach(element -> anyValue(VALUES, element));
      endList();
      end();
    } else if (value instanceof Attributes pairs) {
      begin(KVLIST_VALUE);
      attributes(VALUES, pairs);
      end();
    } else if (value instanceof OtherValue other && other.isBytes()) {
      base64(BYTES_VALUE, other.base64());
    }
    end();
  }

  final void raw(byte[] encoded) {
    raw(encoded, 0);
  }

  final void raw(byte[] encoded, int from) {
    int length = encoded.length - from;
    reserve(length);
    System.arraycopy(encoded, from, bytes, size, length);
    size += length;
  }

  /** Makes room for so many more bytes. */
  final void reserve(int count) {
    if (count > bytes.length - size) {
      bytes = Arrays.copyOf(bytes, (size + count) * 3 / 2);
    }
  }

  /** Returns what was written since the buffer had this size. */
  final byte[] since(int mark) {
    return Arrays.copyOfRange(bytes, mark, size);
  }

  @Override
  public final int getContentLength() {
    return size;
  }

  @Override
  public final void writeMessage(OutputStream out) throws IOException {
    for (int at = 0; at < size; at += PIECE_BYTES) {
      out.write(bytes, at, Math.min(PIECE_BYTES, size - at));
    }
  }
}
