package io.gpuspan.exporter.otlp;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The fields of a small protobuf message. One that is cut off or malformed gives what came before
 * that, and an absent field is 0 or empty.
 */
final class ProtoFields {
  @SuppressWarnings("ArrayRecordComponent") // never compared
  private record Field(long number, long integer, byte[] bytes) {}

  private static final byte[] EMPTY = {};

  /** No answer of OTLP's has nearly so many. */
  private static final int MAX_FIELDS = 64;

  private final List<Field> fields = new ArrayList<>();
  private final byte[] encoded;
  private int at;

  ProtoFields(byte[] encoded) {
    this.encoded = encoded;
    while (at < encoded.length && fields.size() < MAX_FIELDS) {
      long tag = varint();
      switch ((int) tag & 7) {
        case Protobuf.VARINT -> fields.add(new Field(tag >>> 3, varint(), EMPTY));
        case Protobuf.DELIMITED -> fields.add(new Field(tag >>> 3, 0, take(varint())));
        case Protobuf.FIXED64 -> at += Long.BYTES;
        case Protobuf.FIXED32 -> at += Integer.BYTES;
        default -> at = encoded.length;
      }
    }
  }

  long integer(int number) {
    return last(number).integer;
  }

  String string(int number) {
    return new String(last(number).bytes, UTF_8);
  }

  ProtoFields message(int number) {
    return new ProtoFields(last(number).bytes);
  }

  List<ProtoFields> messages(int number) {
    return fields.stream()
        .filter(field -> field.number == number)
        .map(field -> new ProtoFields(field.bytes))
        .toList();
  }

  private Field last(int number) {
    Field found = new Field(number, 0, EMPTY);
    for (Field field : fields) {
      found = field.number == number ? field : found;
    }
    return found;
  }

  private long varint() {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE && at < encoded.length; shift += 7) {
      byte next = encoded[at++];
      value |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return value;
      }
    }
    at = encoded.length;
    return 0;
  }

  private byte[] take(long length) {
    int from = at;
    at += (int) Math.max(0, Math.min(length, encoded.length - at));
    return Arrays.copyOfRange(encoded, from, at);
  }
}
