package io.gpuspan.e2e;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What a child left behind. {@code folder} was its working folder. */
public record Result(
    List<String> command, Path folder, long pid, int exitStatus, String stdout, String stderr) {
  static final String SPANS = "spans.jsonl";
  static final String METRICS = "metrics.jsonl";

  /** Fails, showing the child's output, unless it exited with 0. */
  public Result assertSuccess() {
    return assertExit(0);
  }

  /**
   * Fails, showing the child's output, unless it exited with that status. The core dump of a crash
   * that was expected is deleted.
   */
  public Result assertExit(int expected) {
    if (exitStatus != expected) {
      throw new AssertionError("Expected exit status " + expected + "\n" + this);
    }
    CoreDumps.discard(this);
    return this;
  }

  /** Returns the lines of stderr that are the agent's, and not the JVM's or the application's. */
  public List<String> notices() {
    return stderr.lines().filter(line -> line.startsWith("gpuspan: ")).toList();
  }

  /** Returns the default value of the {@code file} option. */
  public Path spansFile() {
    return folder.resolve(SPANS);
  }

  /** Parses the spans, anew on each call. There are none if the file was not written. */
  public Spans spans() {
    return Spans.read(spansFile());
  }

  /** Parses the file of {@link Jvm#withMetrics}. Without one it fails, rather than count zeros. */
  public Metrics metrics() {
    Path file = folder.resolve(METRICS);
    if (!Files.exists(file)) {
      throw new AssertionError("No metrics were written. They need Jvm.withMetrics()\n" + this);
    }
    return Metrics.read(file);
  }

  @Override
  public String toString() {
    return "%s\nin %s exited with %d%s\n--- stdout\n%s--- stderr\n%s"
        .formatted(
            String.join(" ", command),
            folder,
            exitStatus,
            CoreDumps.describe(this),
            stdout,
            stderr);
  }
}
