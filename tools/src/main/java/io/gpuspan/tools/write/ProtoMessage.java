package io.gpuspan.tools.write;

import java.io.ByteArrayOutputStream;

/** A small message in protobuf's wire format. The exporter's encoder knows only OTLP's fields. */
final class ProtoMessage {
  private static final int VARINT = 0;
  private static final int DELIMITED = 2;

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

  ProtoMessage number(int field, long value) {
    return varint(field << 3 | VARINT).varint(value);
  }

  ProtoMessage bytes(int field, byte[] value) {
    varint(field << 3 | DELIMITED).varint(value.length).bytes.writeBytes(value);
    return this;
  }

  ProtoMessage message(int field, ProtoMessage value) {
    return bytes(field, value.toBytes());
  }

  /** Adds a number without a field, as in the body of a packed list. */
  ProtoMessage varint(long value) {
    long rest = value;
    for (; rest >>> 7 != 0; rest >>>= 7) {
      bytes.write((int) (rest | 0x80));
    }
    bytes.write((int) rest);
    return this;
  }

  byte[] toBytes() {
    return bytes.toByteArray();
  }
}
