package io.gpuspan.agent.context;

import java.nio.ByteBuffer;

/** Turns the API's ids into numbers, for one thread. */
final class HexIds {
  private final ByteBuffer digits = ByteBuffer.allocate(16);

  /**
   * Reads 16 hexadecimal digits, eight at a time: one by one, they cost as much as all the rest.
   */
  @SuppressWarnings("deprecation") // it copies an ASCII text as it is
  long parse(String hex, int start) {
    hex.getBytes(start, start + 16, digits.array(), 0);
    return pack(digits.getLong(0)) << 32 | pack(digits.getLong(8));
  }

  private static long pack(long ascii) {
    long x = (ascii & 0x0f0f0f0f0f0f0f0fL) + 9 * (ascii >> 6 & 0x0101010101010101L);
    x = (x | x >> 4) & 0x00ff00ff00ff00ffL;
    x = (x | x >> 8) & 0x0000ffff0000ffffL;
    return (x | x >> 16) & 0xffffffffL;
  }
}
