package io.gpuspan.bench;

/** The least program, for the cost of start-up. */
public final class NoGpu {
  private NoGpu() {}

  public static void main(String[] args) {
    System.out.println(0);
  }
}
