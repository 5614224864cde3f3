package io.gpuspan.e2e.rocm;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** {@code OwnLibraryApp LIBRARY hip|hsa} reaches ROCm through {@code src/test/c/rocm/own_*.c}. */
final class OwnLibraryApp {
  static final int HSA_DISPATCHES = 100;

  private OwnLibraryApp() {}

  private static native void launchWithHip(byte[] code);

  private static native void launchWithHsa(byte[] code, int count);

  public static void main(String[] args) throws IOException {
    System.load(args[0]);
    byte[] code = Files.readAllBytes(Path.of(System.getProperty("kernels")));
    if (args[1].equals("hip")) {
      launchWithHip(code);
    } else {
      launchWithHsa(code, HSA_DISPATCHES);
    }
  }
}
