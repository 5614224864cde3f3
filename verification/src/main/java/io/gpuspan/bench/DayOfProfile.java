package io.gpuspan.bench;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.StringJoiner;

/**
 * A made-up day of a service's profile, in intervals of 10 s. In each, 10 endpoints have launched
 * 30 kernels, and each kernel has a stack of 8 frames. See docs/formats.md.
 */
final class DayOfProfile {
  private static final int INTERVALS = 8640;
  private static final int ENDPOINTS = 10;
  private static final int KERNELS = 30;
  private static final int FRAMES = 8;
  private static final int LAUNCHES = 100;
  private static final String LINE =
      """
      {"resourceLogs":[{"resource":{"attributes":[{"key":"service.name","value":{"stringValue":"shop"}}]},\
      "scopeLogs":[{"logRecords":[{"body":{"stringValue":"I 1 %d %d;%s"},\
      "attributes":[{"key":"gpuspan.profile.texts","value":{"arrayValue":{"values":[%s]}}}]}]}]}]}
      """;

  private final StringJoiner texts = new StringJoiner(",");
  private final StringBuilder rows = new StringBuilder();
  private int textCount;
  private int definedCount;

  private DayOfProfile() {
    int launch = text("launch");
    int file = text("Model.java");
    int call = text("OrtSession.run");
    int device = define("D " + text("NVIDIA H100") + " 0 0 0");
    int line = 0;
    int stack = 0;
    for (int frame = 1; frame <= FRAMES; frame++) {
      line = define("L %d %d %d".formatted(text("com.acme.Model.step" + frame), file, frame));
      stack = define("S " + stack + " " + line);
    }
    int firstKernel = textCount + 1;
    for (int kernel = 0; kernel < KERNELS; kernel++) {
      rows.append("H %d %d 4608 300 5120 500 5632 200;".formatted(launch, text("gemm_" + kernel)));
    }
    for (int endpoint = 0; endpoint < ENDPOINTS; endpoint++) {
      int account = define("A " + define("R " + text("POST /model/" + endpoint)));
      for (int kernel = firstKernel; kernel < firstKernel + KERNELS; kernel++) {
        rows.append(
            "W %d %d 0 %d %d %d %d %d 0 512345 4321 12 5890 1234 %d 498765;"
                .formatted(launch, kernel, device, line, call, account, LAUNCHES, stack));
      }
    }
  }

  /** Returns the number of launches. */
  static long write(Path file) throws IOException {
    DayOfProfile day = new DayOfProfile();
    try (Writer out = Files.newBufferedWriter(file)) {
      for (long i = 0; i < INTERVALS; i++) {
        long start = (1_750_000_000L + 10 * i) * 1_000_000_000;
        out.write(LINE.formatted(start, start + 10_000_000_000L, day.rows, day.texts));
      }
    }
    return (long) INTERVALS * ENDPOINTS * KERNELS * LAUNCHES;
  }

  private int text(String text) {
    texts.add("{\"stringValue\":\"" + text + "\"}");
    return ++textCount;
  }

  private int define(String row) {
    rows.append(row).append(';');
    return ++definedCount;
  }
}
