package io.gpuspan.exporter.worker;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StarvationTest {
  private static final long SECOND = 1_000_000_000;

  @TempDir Path tasks;

  private void thread(int id, String name, char state, int ticks) throws IOException {
    Files.writeString(
        Files.createDirectories(tasks.resolve("" + id)).resolve("stat"),
        "%d (%s) %c 1 1 1 0 -1 64 5 0 0 0 %d 0 0 0 20 0".formatted(id, name, state, ticks));
  }

  @Test
  void onlyTimeThatTheExportWasReadyAndDidNotRunCounts() throws IOException {
    Starvation starvation = new Starvation(tasks.toFile());
    thread(1, "busy) R (", 'R', 0);
    thread(2, "gpuspan-export", 'R', 500);
    assertThat(starvation.totalNs(10 * SECOND)).isZero();

    thread(2, "gpuspan-export", 'R', 510);
    assertThat(starvation.totalNs(11 * SECOND)).as("it ran for a tenth").isEqualTo(900_000_000);

    thread(2, "gpuspan-export", 'R', 610);
    assertThat(starvation.totalNs(12 * SECOND)).as("it ran throughout").isEqualTo(900_000_000);

    thread(2, "gpuspan-export", 'S', 610);
    assertThat(starvation.totalNs(20 * SECOND)).as("it awaits an answer").isEqualTo(900_000_000);
  }
}
