package io.gpuspan.exporter.otlp;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.io.NumberOutput;
import io.gpuspan.exporter.otlp.Field.ProtoType;

/** A line of OTLP JSON, with its line break. */
public final class Json extends Encoding {
  private static final byte[] HEX_DIGITS = "0123456789abcdef".getBytes(US_ASCII);

  /** The longest integer or span id, in quotes. */
  private static final int NUMBER_BYTES = 22;

  @Override
  public Encoding encode(Request request) {
    size = 0;
    put('{');
    request.writeTo(this);
    put('}');
    put('\n');
    return this;
  }

  @Override
  void begin(Field field, int lengthBytes) {
    if (field.type() == ProtoType.REPEATED_MESSAGE) {
      separate();
    } else {
      key(field);
    }
    put('{');
  }

  @Override
  void end() {
    put('}');
  }

  @Override
  void beginList(Field field) {
    key(field);
    put('[');
  }

  @Override
  void endList() {
    put(']');
  }

  @Override
  void number(Field field, long value) {
    key(field);
    value(field.type(), value);
  }

  @Override
  void numbers(Field field, long[] values) {
    beginList(field);
    for (long value : values) {
      separate();
      value(field.type(), value);
    }
    endList();
  }

  private void value(ProtoType type, long value) {
    reserve(NUMBER_BYTES);
    if (type == ProtoType.INT64 || type == ProtoType.FIXED64) {
      bytes[size] = '"';
      size = NumberOutput.outputLong(value, bytes, size + 1);
      bytes[size++] = '"';
    } else if (type == ProtoType.DOUBLE) {
      double real = Double.longBitsToDouble(value);
      raw((Double.isFinite(real) ? Double.toString(real) : "\"" + real + '"').getBytes(US_ASCII));
    } else if (type == ProtoType.BOOL) {
      raw(Boolean.toString(value != 0).getBytes(US_ASCII));
    } else {
      size = NumberOutput.outputLong(value, bytes, size);
    }
  }

  @Override
  void withNumber(byte[] attribute, long value) {
    raw(attribute);
    size -= "\"0\"}}".length();
    value(ProtoType.INT64, value);
    end();
    end();
  }

  @Override
  void spanId(Field field, long id) {
    key(field);
    reserve(NUMBER_BYTES);
    bytes[size] = bytes[size + 17] = '"';
    for (int digit = 0; digit < 16; digit++) {
      bytes[size + 16 - digit] = HEX_DIGITS[(int) (id >>> (4 * digit)) & 0xf];
    }
    size += 18;
  }

  @Override
  void traceId(Field field, String id) {
    text(field, id);
  }

  @Override
  void base64(Field field, String encoded) {
    text(field, encoded);
  }

  @Override
  byte[] encodeText(String text) {
    StringBuilder quoted = new StringBuilder(text.length() + 2).append('"');
    JsonStringEncoder.getInstance().quoteAsString(text, quoted);
    return quoted.append('"').toString().getBytes(UTF_8);
  }

  @Override
  void text(Field field, byte[] encoded) {
    key(field);
    raw(encoded);
  }

  private void key(Field field) {
    separate();
    raw(field.jsonKey());
  }

  private void separate() {
    if (bytes[size - 1] != '{' && bytes[size - 1] != '[') {
      put(',');
    }
  }

  private void put(char punctuation) {
    reserve(1);
    bytes[size++] = (byte) punctuation;
  }
}
