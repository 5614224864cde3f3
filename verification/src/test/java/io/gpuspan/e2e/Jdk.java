package io.gpuspan.e2e;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * The JDKs of the tests. Every feature is tested on 17 and 25; 21 and 23 are for the walks of
 * stacks, which differ there. Each is at {@code $JDK17_HOME} and so on, which {@code scripts/test}
 * sets, or else under {@code /usr/lib/jvm}.
 */
public enum Jdk {
  JDK17(17),
  JDK21(21),
  JDK23(23),
  JDK25(25);

  private final int version;

  Jdk(int version) {
    this.version = version;
  }

  public int version() {
    return version;
  }

  /** Returns the path of a program such as {@code java} or {@code javac}. */
  public Path tool(String name) {
    return home().resolve("bin").resolve(name);
  }

  /** Returns the folder that holds {@code bin} and {@code include}. */
  public Path home() {
    String variable = name() + "_HOME";
    String given = System.getenv(variable);
    if (given != null) {
      return Path.of(given);
    }
    try (Stream<Path> homes = Files.list(Path.of("/usr/lib/jvm"))) {
      return homes
          .sorted()
          .filter(this::isAt)
          .findFirst()
          .orElseThrow(() -> new AssertionError("Run scripts/test, or set " + variable));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean isAt(Path home) {
    return Files.exists(home.resolve("bin/javac"))
        && Folders.read(home.resolve("release"))
            .matches("(?s).*JAVA_VERSION=\"" + version + "[.\"].*");
  }
}
