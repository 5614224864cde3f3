package io.gpuspan.tools.doctor;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A trial's folder and child process. Neither outlives it, even if the user ends the doctor. */
final class Workspace implements AutoCloseable {
  final Path folder;
  private final Thread atExit = new Thread(this::clear);
  private @Nullable Process child;

  Workspace(Path parent) throws IOException {
    folder = Files.createTempDirectory(parent, "gpuspan-doctor-");
    Runtime.getRuntime().addShutdownHook(atExit);
  }

  /** Returns a temporary folder that can be written to: the JVM's, or else the agent's. */
  static Optional<Path> findParent() {
    return Stream.of(System.getProperty("java.io.tmpdir"), agentsFolder())
        .map(name -> Path.of(name).toAbsolutePath())
        .filter(path -> Files.isDirectory(path) && Files.isWritable(path))
        .findFirst();
  }

  /** Returns the folder that the agent would unpack its libraries to. */
  static String agentsFolder() {
    return System.getProperty("gpuspan.tmpdir", System.getProperty("java.io.tmpdir"));
  }

  synchronized Process start(ProcessBuilder builder) throws IOException {
    child = builder.start();
    return child;
  }

  /** Kills the child. One that is stuck in a driver can outlast even this, and is left behind. */
  synchronized void stop() throws InterruptedException {
    if (child != null) {
      child.destroyForcibly().waitFor(5, TimeUnit.SECONDS);
    }
  }

  private void clear() {
    try {
      stop();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    File[] files = folder.toFile().listFiles();
    for (int i = 0; files != null && i < files.length; i++) {
      files[i].delete();
    }
    folder.toFile().delete();
  }

  @Override
  public void close() {
    clear();
    try {
      Runtime.getRuntime().removeShutdownHook(atExit);
    } catch (IllegalStateException exiting) {
      // The hook killed the child, which must not be reported as the driver's fault.
      while (true) {
        LockSupport.park();
      }
    }
  }
}
