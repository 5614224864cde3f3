package io.gpuspan.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Where the tests find things. They run in {@code verification}. */
public final class Folders {
  /** The root of the checkout. */
  public static final Path ROOT = Path.of("").toAbsolutePath().getParent();

  /** {@code verification/target}. */
  public static final Path TARGET = Path.of("target").toAbsolutePath();

  /** The jar under test. */
  public static final Path AGENT_JAR =
      Path.of(System.getProperty("gpuspan.jar", ROOT + "/agent/target/gpuspan-agent.jar"))
          .toAbsolutePath()
          .normalize();

  private Folders() {}

  /** Returns the folder of that name that {@code scripts/test} makes. */
  public static Path installed(String name) {
    String cache =
        System.getenv().getOrDefault("XDG_CACHE_HOME", System.getenv("HOME") + "/.cache");
    Path environment = Path.of(cache, "gpuspan", name);
    if (!Files.isDirectory(environment)) {
      throw new AssertionError(environment + " is missing: scripts/test makes it");
    }
    return environment;
  }

  /** Makes an empty folder under {@code target/e2e}. It stays, to be read after a failure. */
  public static Path fresh(String prefix) {
    try {
      return Files.createTempDirectory(
          Files.createDirectories(TARGET.resolve("e2e")), prefix + "-");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns a file's text, or nothing if there is no such file. */
  public static String read(Path file) {
    try {
      return Files.exists(file) ? new String(Files.readAllBytes(file), UTF_8) : "";
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
