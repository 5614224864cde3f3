package io.gpuspan.bench;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * Times the commands on 1 GB of each format in a 256 MB heap: {@code LogBench JAR}. The yardstick
 * is a plain read of the file's lines. The file is in the page cache, and converted output is
 * discarded.
 */
public final class LogBench {
  private final String jar;
  private final Path log;
  private final Path errors;

  private LogBench(String jar) throws IOException {
    this.jar = jar;
    log = temporary();
    errors = temporary();
  }

  public static void main(String[] arguments) throws IOException, InterruptedException {
    new LogBench(arguments[0]).run();
  }

  private void run() throws IOException, InterruptedException {
    measure("a day's profile", "\"launches\" : " + DayOfProfile.write(log) + ",", List.of("pprof"));
    long records = LogWorkload.write(log, 1000);
    measure(
        "roctracer", "\"total\" : " + records + ",", List.of("csv", "text", "perfetto", "otlp"));
    for (ProfileWorkload format : ProfileWorkload.values()) {
      Files.delete(log);
      long kernelNs = format.write(log, 1_000_000_000) * ProfileWorkload.KERNEL_NS;
      measure(
          format.name().toLowerCase(Locale.ROOT),
          "\"total_ns\" : " + kernelNs + ",",
          List.of("otlp"));
    }
  }

  private void measure(String input, String expected, List<String> outputs)
      throws IOException, InterruptedException {
    readPlainly(); // Warms up the compiler.
    double plain = readPlainly();
    Path report = temporary();
    print(input + " report", time(Redirect.to(report.toFile()), "report", "--json"), plain);
    if (!Files.readString(report).contains(expected)) {
      throw new IOException("the report on " + input + " lacks " + expected);
    }
    for (String format : outputs) {
      print(
          input + " to " + format,
          time(Redirect.DISCARD, "convert", "--to", format, "-o", "-"),
          plain);
    }
  }

  private double readPlainly() throws IOException {
    long start = System.nanoTime();
    try (Stream<String> lines = Files.lines(log, StandardCharsets.ISO_8859_1)) {
      lines.forEach(line -> {});
    }
    return secondsSince(start);
  }

  private double time(Redirect output, String... words) throws IOException, InterruptedException {
    List<String> program = new ArrayList<>(List.of("-jar", jar));
    program.addAll(List.of(words));
    program.add(log.toString());
    var command = new ProcessBuilder(Run.command(List.of(), List.of("-Xmx256m"), program));
    long start = System.nanoTime();
    if (command.redirectOutput(output).redirectError(errors.toFile()).start().waitFor() != 0) {
      throw new IOException(program + " failed:\n" + Files.readString(errors));
    }
    return secondsSince(start);
  }

  private void print(String what, double seconds, double plain) throws IOException {
    System.out.printf(
        Locale.ROOT,
        "logs        %-22s %5.1f s %5.0f MB/s %5.1fx%n",
        what,
        seconds,
        (double) Files.size(log) / 1e6 / seconds,
        seconds / plain);
  }

  private static double secondsSince(long startNs) {
    return (double) (System.nanoTime() - startNs) / 1e9;
  }

  private static Path temporary() throws IOException {
    Path file = Files.createTempFile("gpuspan-bench", ".txt");
    file.toFile().deleteOnExit();
    return file;
  }
}
