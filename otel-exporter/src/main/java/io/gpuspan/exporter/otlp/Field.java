package io.gpuspan.exporter.otlp;

import static java.nio.charset.StandardCharsets.US_ASCII;

/**
 * A field of an OTLP message, as opentelemetry-proto declares it.
 *
 * @param jsonKey what precedes its value in JSON, from the comma on
 */
@SuppressWarnings("ArrayRecordComponent") // never compared or changed
record Field(int number, ProtoType type, byte[] jsonKey) {
  /** An enum is an {@code INT32}. A {@code DOUBLE} is handed over as its bits. */
  enum ProtoType {
    MESSAGE,
    REPEATED_MESSAGE,
    BYTES,
    BOOL,
    INT32,
    SINT32,
    INT64,
    FIXED32,
    FIXED64,
    DOUBLE
  }

  Field(int number, String jsonName, ProtoType type) {
    this(number, type, (",\"" + jsonName + "\":").getBytes(US_ASCII));
  }
}
