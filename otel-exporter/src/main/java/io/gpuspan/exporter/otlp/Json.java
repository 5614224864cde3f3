package io.gpuspan.exporter.otlp;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.io.NumberOutput;
import io.gpuspan.exporter.otlp.Field.ProtoType;
import io.gpuspan.model.Notices;
import java.util.HexFormat;

/** A line of OTLP JSON, with its line break. */
public final class Json extends Encoding {
  private static final long EACH_BYTE = 0x0101010101010101L;

  /** The longest integer or span id, in quotes. */
  private static final int NUMBER_BYTES = 22;

  /** The size at which the latest object or list was still empty. */
  private int openedAt;

  @Override
  public Encoding encode(Request request) {
    size = 0;
    open('{');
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
    open('{');
  }

  @Override
  void end() {
    put('}');
  }

  @Override
  void beginList(Field field) {
    key(field);
    open('[');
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
    LONGS.set(bytes, size + 1, hexDigits(id >>> 32));
    LONGS.set(bytes, size + 9, hexDigits(id & 0xffffffffL));
    size += 18;
  }

  /** Gives each four bits of 32 a byte, and makes all eight digits at once. */
  private static long hexDigits(long bits) {
    long spread = (bits | (bits << 16)) & 0x0000ffff0000ffffL;
    spread = (spread | (spread << 8)) & 0x00ff00ff00ff00ffL;
    spread = (spread | (spread << 4)) & (0xf * EACH_BYTE);
    long isLetter = ((spread + 6 * EACH_BYTE) >>> 4) & EACH_BYTE;
    return Long.reverseBytes(spread + '0' * EACH_BYTE + ('a' - '0' - 10) * isLetter);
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
    return withoutHidden(quoted.append('"').toString()).getBytes(UTF_8);
  }

  /** JSON allows those characters as they are, but these lines may be shown in a terminal. */
  private static String withoutHidden(String json) {
    StringBuilder escaped = null;
    int copied = 0;
    for (int i = 0; i < json.length(); i++) {
      if (Notices.isHidden(json.codePointAt(i))) {
        escaped = (escaped == null ? new StringBuilder() : escaped).append(json, copied, i);
        copied = json.offsetByCodePoints(i, 1);
        for (int unit = i; unit < copied; unit++) {
          escaped.append("\\u").append(HexFormat.of().toHexDigits(json.charAt(unit)));
        }
      }
    }
    return escaped == null ? json : escaped.append(json, copied, json.length()).toString();
  }

  @Override
  void text(Field field, byte[] encoded) {
    key(field);
    raw(encoded);
  }

  private void key(Field field) {
    raw(field.jsonKey(), size == openedAt ? 1 : 0);
  }

  private void separate() {
    if (size != openedAt) {
      put(',');
    }
  }

  private void open(char bracket) {
    put(bracket);
    openedAt = size;
  }

  private void put(char punctuation) {
    reserve(1);
    bytes[size++] = (byte) punctuation;
  }
}
