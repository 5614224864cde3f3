package io.gpuspan.demo;

import java.util.function.IntUnaryOperator;

/** Compares what the device computed with what Java computes. */
final class Results {
  private Results() {}

  /** The stand-in for AMD's kernel driver copies data, but runs no kernels. */
  static boolean kernelsRun() {
    return System.getenv("KFD_STANDIN_TOPOLOGY") == null;
  }

  static void check(int[] actual, IntUnaryOperator expected) {
    for (int i = 0; i < actual.length; i++) {
      if (actual[i] != expected.applyAsInt(i)) {
        throw new IllegalStateException(
            "Element " + i + " is " + actual[i] + ", not " + expected.applyAsInt(i));
      }
    }
  }
}
