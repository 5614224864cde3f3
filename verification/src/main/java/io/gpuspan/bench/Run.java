package io.gpuspan.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One finished run of a workload.
 *
 * @param figure the last line that it printed
 * @param dropped the spans that the agent says it lost
 */
record Run(double figure, double wallMillis, long dropped) {
  private static final Pattern DROPPED = Pattern.compile("sampled out \\+ (\\d+) dropped");

  /** Returns the command for a JVM like this one, behind a launcher and with more flags. */
  static List<String> command(List<String> launcher, List<String> flags, List<String> program) {
    List<String> command = new ArrayList<>(launcher);
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(flags);
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(program);
    return command;
  }

  static Run of(List<String> command) throws IOException, InterruptedException {
    Path errors = Files.createTempFile("gpuspan-bench", ".txt");
    try {
      long start = System.nanoTime();
      Process process = new ProcessBuilder(command).redirectError(errors.toFile()).start();
      List<String> output =
          new String(process.getInputStream().readAllBytes(), UTF_8).lines().toList();
      int status = process.waitFor();
      double wallMillis = (System.nanoTime() - start) / 1e6;
      String stderr = new String(Files.readAllBytes(errors), UTF_8);
      if (status != 0) {
        throw new IOException(command + " ended with " + status + ":\n" + stderr);
      }
      Matcher dropped = DROPPED.matcher(stderr);
      return new Run(
          Double.parseDouble(output.get(output.size() - 1)),
          wallMillis,
          dropped.find() ? Long.parseLong(dropped.group(1)) : 0);
    } finally {
      Files.delete(errors);
    }
  }
}
