package io.gpuspan.exporter.otlp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuspan.exporter.otlp.Field.ProtoType;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;

/**
 * Protobuf's wire format. A message leaves room for its length, and is moved if that turns out to
 * be the wrong amount. That saves the pass that measures everything.
 */
final class Protobuf extends Encoding {
  static final int VARINT = 0;
  static final int FIXED64 = 1;
  static final int DELIMITED = 2;
  static final int FIXED32 = 5;

  /** A tag and the longest number. */
  private static final int FIELD_BYTES = 12;

  /** Where the length of each open message goes. Until then, the byte there gives its room. */
  private int[] open = new int[16];

  private int depth;
  private String traceId = "";
  private byte[] encodedTraceId = {};

  @Override
  public Encoding encode(Request request) {
    size = depth = 0;
    request.writeTo(this);
    return this;
  }

  @Override
  void begin(Field field, int lengthBytes) {
    tag(field, DELIMITED);
    if (depth == open.length) {
      open = Arrays.copyOf(open, 2 * depth);
    }
    open[depth++] = size;
    bytes[size] = (byte) lengthBytes;
    size += lengthBytes;
  }

  @Override
  void end() {
    int at = open[--depth];
    int room = bytes[at];
    int length = size - at - room;
    int needed = (38 - Integer.numberOfLeadingZeros(length | 1)) / 7;
    if (needed != room) {
      reserve(needed);
      System.arraycopy(bytes, at + room, bytes, at + needed, length);
    }
    size = varint(at, length) + length;
  }

  @Override
  void number(Field field, long value) {
    ProtoType type = field.type();
    boolean is64Bits = type == ProtoType.FIXED64 || type == ProtoType.DOUBLE;
    tag(field, is64Bits ? FIXED64 : type == ProtoType.FIXED32 ? FIXED32 : VARINT);
    untagged(type, value);
  }

  @Override
  void numbers(Field field, long[] values) {
    begin(field);
    for (long value : values) {
      reserve(FIELD_BYTES);
      untagged(field.type(), value);
    }
    end();
  }

  private void untagged(ProtoType type, long value) {
    if (type == ProtoType.FIXED64 || type == ProtoType.DOUBLE || type == ProtoType.FIXED32) {
      LONGS.set(bytes, size, value);
      size += type == ProtoType.FIXED32 ? Integer.BYTES : Long.BYTES;
    } else {
      size = varint(size, type == ProtoType.SINT32 ? (value << 1) ^ (value >> 63) : value);
    }
  }

  /** Two lengths grow with the number: the attribute's, and just before its tag the value's. */
  @Override
  void withNumber(byte[] attribute, long value) {
    int start = size;
    raw(attribute);
    reserve(FIELD_BYTES);
    int end = size;
    size = varint(end - 1, value);
    bytes[start + 1] += (byte) (size - end);
    bytes[end - 3] += (byte) (size - end);
  }

  @Override
  void spanId(Field field, long id) {
    tag(field, DELIMITED);
    bytes[size++] = Long.BYTES;
    untagged(ProtoType.FIXED64, Long.reverseBytes(id));
  }

  @Override
  void traceId(Field field, String id) {
    if (!id.equals(traceId)) {
      encodedTraceId = HexFormat.of().parseHex(id);
      traceId = id;
    }
    text(field, encodedTraceId);
  }

  @Override
  void base64(Field field, String encoded) {
    text(field, Base64.getDecoder().decode(encoded));
  }

  @Override
  byte[] encodeText(String text) {
    return text.getBytes(UTF_8);
  }

  @Override
  void text(Field field, byte[] encoded) {
    tag(field, DELIMITED);
    size = varint(size, encoded.length);
    raw(encoded);
  }

  /** Also makes room for a number after it. */
  private void tag(Field field, int wireType) {
    reserve(FIELD_BYTES);
    size = varint(size, field.number() << 3 | wireType);
  }

  /** Returns where it ends. */
  private int varint(int start, long value) {
    int at = start;
    long rest = value;
    for (; rest >>> 7 != 0; rest >>>= 7) {
      bytes[at++] = (byte) (rest | 0x80);
    }
    bytes[at] = (byte) rest;
    return at + 1;
  }
}
