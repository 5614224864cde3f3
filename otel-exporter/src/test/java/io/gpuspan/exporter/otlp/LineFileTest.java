package io.gpuspan.exporter.otlp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LineFileTest {
  @TempDir Path folder;

  private static void append(LineFile file, String line) throws IOException {
    file.nextLine().write((line + "\n").getBytes(UTF_8));
    file.commit();
  }

  @Test
  void anEarlierRunsCutLineSpoilsNoOther() throws IOException {
    Path path = Files.writeString(folder.resolve("spans"), "whole\ncut");
    append(new LineFile(path), "second");
    append(new LineFile(path), "third");
    assertThat(Files.readAllLines(path)).containsExactly("whole", "cut", "second", "third");
  }

  @Test
  void writingResumesWithoutTheLineThatFailed() throws IOException {
    Path path = folder.resolve("later/spans");
    LineFile file = new LineFile(path);
    assertThatIOException().isThrownBy(() -> append(file, "lost"));
    Files.createDirectory(path.getParent());
    append(file, "kept");
    assertThat(path).hasContent("kept");
  }
}
