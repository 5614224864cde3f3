package io.gpuspan.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the {@link Workload} on one device, in child JVMs that keep their files in one folder.
 *
 * @param index which of an OpenCL driver's platforms, if it has several
 */
record Runner(Path agent, Path folder, Duration timeLimit, Platform platform, int index) {
  /** What a child answered and printed. */
  record Outcome(Properties answers, String output) {
    String get(String key) {
      return answers.getProperty(key, "");
    }

    long[] times() {
      return Stream.of(get("times").split(" ", -1)).mapToLong(Long::parseLong).toArray();
    }
  }

  Outcome bare(Object... task) throws IOException, InterruptedException {
    return run(null, task);
  }

  /** Runs under the agent, which writes the task's {@link #spans} anew. */
  Outcome traced(String option, Object... task) throws IOException, InterruptedException {
    Path spans = spans(task[0].toString());
    Files.deleteIfExists(spans);
    // The file is named relative to the folder, whose own name may hold a comma.
    boolean cupti = platform.equals(Platform.WITH_CUPTI);
    Outcome outcome =
        run("file=%s,%s,cupti=%s".formatted(spans.getFileName(), option, cupti), task);
    if (!outcome.get("absent").isEmpty()) {
      throw new IOException("under the agent, the device is gone: " + outcome.get("absent"));
    }
    return outcome;
  }

  Runner on(Platform other) {
    return new Runner(agent, folder, timeLimit, other, index);
  }

  Path spans(String task) {
    return file("-" + task + ".jsonl");
  }

  /** Holds what the latest child has printed. */
  Path log() {
    return file(".log");
  }

  private Path file(String suffix) {
    return folder.resolve(platform.id() + "-" + index + suffix);
  }

  private Outcome run(@Nullable String options, Object... task)
      throws IOException, InterruptedException {
    Path answers = file(".properties");
    Path log = log();
    Files.deleteIfExists(answers);
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    if (options != null) {
      command.add("-javaagent:" + agent + "=" + options);
    }
    command.add("--enable-native-access=ALL-UNNAMED");
    command.add("-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Workload.class.getName()));
    Stream.concat(Stream.of(answers, platform.api(), index), Stream.of(task))
        .forEach(word -> command.add(word.toString()));

    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    // These would add agents, change the options, or send the check's spans to a collector.
    builder
        .environment()
        .keySet()
        .removeIf(name -> name.matches("(OTEL|GPUSPAN)_.*|(JAVA_TOOL|JDK_JAVA|_JAVA)_OPTIONS"));
    builder.environment().putAll(platform.environment());
    Process child = builder.start();
    boolean ended = child.waitFor(timeLimit.toSeconds(), TimeUnit.SECONDS);
    child.destroyForcibly();
    String output = new String(Files.readAllBytes(log), UTF_8);
    if (!ended || child.exitValue() != 0) {
      throw new IOException(
          "%s the agent, the workload %s\n%s"
              .formatted(
                  options == null ? "without" : "under",
                  ended
                      ? "exited with " + child.exitValue()
                      : "hung for " + timeLimit.toSeconds() + " s",
                  output));
    }
    Properties properties = new Properties();
    try (Reader reader = Files.newBufferedReader(answers)) {
      properties.load(reader);
    }
    return new Outcome(properties, output);
  }
}
