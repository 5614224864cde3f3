package io.gpuspan.agent.binding;

import io.gpuspan.agent.advice.Getter;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import org.jspecify.annotations.Nullable;

/** Reads OpenCL's {@code errcode_ret} in each form that a binding gives it. */
final class ErrorCell {
  private static final String SEGMENT = "java.lang.foreign.MemorySegment";
  private static final String JNA_CELL = "com.sun.jna.ptr.IntByReference";
  private static final String JAVACPP_CELL = "org.bytedeco.javacpp.IntPointer";

  private static final Getter ADDRESS = new Getter(SEGMENT, "address");
  private static final Getter AS_BUFFER = new Getter(SEGMENT, "asByteBuffer");
  private static final Getter JNA_VALUE = new Getter(JNA_CELL, "getValue");
  private static final Getter JAVACPP_VALUE = new Getter(JAVACPP_CELL, "get");
  private static final Getter JAVACPP_IS_NULL = new Getter(JAVACPP_CELL, "isNull");

  private ErrorCell() {}

  /** Returns 0 where the application passed none. */
  static int read(@Nullable Object cell) throws ReflectiveOperationException {
    if (cell == null) {
      return 0;
    } else if (cell instanceof int[] array) {
      return array.length == 0 ? 0 : array[0];
    } else if (cell instanceof IntBuffer buffer) {
      return buffer.hasRemaining() ? buffer.get(buffer.position()) : 0;
    } else if (isSegment(cell)) {
      ByteBuffer bytes = ((ByteBuffer) AS_BUFFER.of(cell)).order(ByteOrder.nativeOrder());
      return bytes.remaining() < Integer.BYTES ? 0 : bytes.getInt(0);
    }
    return switch (cell.getClass().getName()) {
      case JNA_CELL -> (Integer) JNA_VALUE.of(cell);
      case JAVACPP_CELL ->
          (Boolean) JAVACPP_IS_NULL.of(cell) ? 0 : (Integer) JAVACPP_VALUE.of(cell);
      default -> 0;
    };
  }

  /** Whether a returned object stands for C's NULL. */
  static boolean isNull(@Nullable Object result) throws ReflectiveOperationException {
    Object address = result != null && isSegment(result) ? ADDRESS.of(result) : result;
    return address == null || (address instanceof Long value && value == 0);
  }

  private static boolean isSegment(Object value) {
    return value.getClass().getName().startsWith("jdk.internal.foreign.");
  }
}
