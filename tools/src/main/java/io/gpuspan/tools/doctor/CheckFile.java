package io.gpuspan.tools.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import io.gpuspan.model.Notices;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The file through which a probe reports. Each line is written at once, to survive a crash. */
record CheckFile(Path file) {
  void add(Check check) {
    String line =
        Stream.of(check.verdict().name(), check.subject(), check.fact(), check.advice())
            .map(Notices::printable)
            .collect(Collectors.joining("\t", "", "\n"));
    try {
      Files.write(file, line.getBytes(UTF_8), CREATE, APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<Check> read() throws IOException {
    if (!Files.exists(file)) {
      return List.of();
    }
    return Files.readAllLines(file).stream()
        .map(line -> line.split("\t", -1))
        .map(parts -> new Check(Check.Verdict.valueOf(parts[0]), parts[1], parts[2], parts[3]))
        .toList();
  }
}
