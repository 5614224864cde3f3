package io.gpuspan.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** A running process, usually from {@link Jvm#start}. Closing it kills what is left of it. */
public final class Child implements AutoCloseable {
  static {
    CoreDumps.allow();
  }

  private final Process process;
  private final Path folder;
  private final Duration timeout;
  private final List<String> command;

  private Child(Process process, Path folder, Duration timeout, List<String> command) {
    this.process = process;
    this.folder = folder;
    this.timeout = timeout;
    this.command = command;
  }

  /** Runs any other program, such as a compiler, to its end in a fresh folder. */
  public static Result run(Object... command) {
    try (Child child = start(Map.of(), command)) {
      return child.await();
    }
  }

  /** Starts any other program in a fresh folder, with these variables added. */
  public static Child start(Map<String, String> environment, Object... command) {
    List<String> words = Arrays.stream(command).map(Object::toString).toList();
    Path folder = Folders.fresh(Path.of(words.get(0)).getFileName().toString());
    return start(folder, environment, Duration.ofMinutes(3), words);
  }

  static Child start(
      Path folder, Map<String, String> environment, Duration timeout, List<String> command) {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectOutput(folder.resolve("stdout").toFile())
            .redirectError(folder.resolve("stderr").toFile());
    builder
        .environment()
        .keySet()
        .removeIf(name -> name.matches("(OTEL|GPUSPAN)_.*|(JAVA_TOOL|JDK_JAVA|_JAVA)_OPTIONS"));
    builder.environment().putAll(environment);
    try {
      return new Child(builder.start(), folder, timeout, command);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public long pid() {
    return process.pid();
  }

  /** Returns what the child has printed so far. */
  public String stdout() {
    return Folders.read(folder.resolve("stdout"));
  }

  /** Returns what the child has printed to stderr so far. */
  public String stderr() {
    return Folders.read(folder.resolve("stderr"));
  }

  /** Returns the spans in the lines of the file that are complete so far. */
  public Spans spans() {
    return Spans.parse(completeLines(Folders.read(folder.resolve(Result.SPANS))));
  }

  /** Waits for a line of stdout that starts with the prefix, and returns the rest of it. */
  public String awaitLine(String prefix) {
    awaitThat("a line starts with '" + prefix + "'", () -> line(prefix).isPresent());
    return line(prefix).orElseThrow().substring(prefix.length());
  }

  /** Waits until the condition holds. Fails if the child ends first. */
  public void awaitThat(String description, BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      boolean over =
          endsWithin(Duration.ofMillis(100)) || System.nanoTime() - start > timeout.toNanos();
      if (over && !condition.getAsBoolean()) {
        throw new AssertionError("Waited in vain until " + description + "\n" + kill());
      }
    }
  }

  /** Writes a line to the child's input. */
  public void send(String line) {
    try {
      process.getOutputStream().write((line + "\n").getBytes(UTF_8));
      process.getOutputStream().flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Closes the child's input and waits for it to end. */
  public Result await() {
    try {
      process.getOutputStream().close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return awaitExit();
  }

  /** Sends SIGTERM, leaving the input open, and waits for the child to end. */
  public Result terminate() {
    process.toHandle().destroy();
    return awaitExit();
  }

  /** Sends SIGKILL to the child and its descendants. */
  public Result kill() {
    close();
    return result();
  }

  @Override
  public void close() {
    if (process.isAlive()) {
      List<ProcessHandle> descendants = process.descendants().toList();
      process.destroyForcibly().onExit().join();
      descendants.forEach(ProcessHandle::destroyForcibly);
    }
  }

  private Result awaitExit() {
    if (!endsWithin(timeout)) {
      throw new AssertionError("Still running after " + timeout + "\n" + kill());
    }
    return result();
  }

  private Result result() {
    return new Result(command, folder, pid(), process.exitValue(), stdout(), stderr());
  }

  private boolean endsWithin(Duration limit) {
    try {
      return process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AssertionError(e);
    }
  }

  private Optional<String> line(String prefix) {
    return completeLines(stdout()).lines().filter(line -> line.startsWith(prefix)).findFirst();
  }

  private static String completeLines(String text) {
    return text.substring(0, text.lastIndexOf('\n') + 1);
  }
}
