package io.gpuspan.check;

import java.util.stream.IntStream;

/**
 * The kernel of every check. Each work-item takes a number through some rounds of a linear
 * congruential generator, so the rounds set its duration and Java can tell the result.
 */
final class Churn {
  static final String NAME = "churn";
  static final int ITEMS = 64;
  static final int BYTES = ITEMS * Integer.BYTES;

  private static final int FACTOR = 1664525;
  private static final int OFFSET = 1013904223;

  private Churn() {}

  /** Returns the kernel's body in C, given the expression for the work-item's index. */
  static String body(String index) {
    return ("{ unsigned x = values[%1$s]; while (rounds--) x = x * %2$du + %3$du;"
            + " values[%1$s] = x; }")
        .formatted(index, FACTOR, OFFSET);
  }

  /** Returns the numbers after that many rounds in all. */
  static int[] after(long rounds) {
    int[] values = IntStream.range(0, ITEMS).toArray();
    // Two rounds are one round of another such generator.
    for (int factor = FACTOR, offset = OFFSET; rounds > 0; rounds /= 2) {
      for (int i = 0; rounds % 2 == 1 && i < ITEMS; i++) {
        values[i] = values[i] * factor + offset;
      }
      offset *= factor + 1;
      factor *= factor;
    }
    return values;
  }
}
