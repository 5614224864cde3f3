package io.gpuspan.e2e.libraries;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Lets a test application keep its flight recorder as it is at one moment. */
public final class Checkpoint {
  static final String RECORDER = "flight";

  private Checkpoint() {}

  public static void save(String name) throws IOException {
    Files.copy(Path.of(RECORDER), Path.of(name));
  }
}
