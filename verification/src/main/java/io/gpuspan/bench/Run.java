package io.gpuspan.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * One finished run of a workload.
 *
 * @param figure the last line that it printed
 * @param notices what the agent said, as it does of any loss
 */
record Run(double figure, double wallMillis, List<String> notices) {
  /** Returns the command for a JVM like this one, behind a launcher and with more flags. */
  static List<String> command(List<String> launcher, List<String> flags, List<String> program) {
    List<String> command = new ArrayList<>(launcher);
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(flags);
    command.add("-D" + Pace.QUICK + "=" + Boolean.getBoolean(Pace.QUICK));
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
      return new Run(
          Double.parseDouble(output.get(output.size() - 1)),
          wallMillis,
          stderr.lines().filter(line -> line.startsWith("gpuspan:")).toList());
    } finally {
      Files.delete(errors);
    }
  }
}
