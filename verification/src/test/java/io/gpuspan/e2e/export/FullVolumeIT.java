package io.gpuspan.e2e.export;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Accounts;
import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Metrics;
import io.gpuspan.e2e.ReportJson;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Spans;
import io.gpuspan.e2e.Volume;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The agent's files leave a tenth of their volume free, or as much as they take. */
class FullVolumeIT {
  private static final int MIB = 1 << 20;
  private static final long RESERVE = 16 * MIB / 10;
  private static final int LAST_ROOM = 64 << 10;

  private final Volume volume = new Volume(16);
  private final Path spans = volume.root().resolve("spans.jsonl");
  private final Path ballast = volume.root().resolve("ballast");

  @AfterEach
  void unmount() {
    volume.close();
  }

  private Jvm app(Object... steps) {
    return Jvm.app(Jdk.JDK17, Workload.class, steps).option("file", spans);
  }

  @Test
  void spansPauseAndAreCountedWhileTheProfileGoesOn() throws IOException {
    Files.write(ballast, new byte[11 * MIB]);

    Result result = app("first:3000").withMetrics().run().assertSuccess();

    assertThat(volume.freeBytes()).isBetween(RESERVE, 2 * RESERVE);
    Accounts accounts = Accounts.assertBalanced(result);
    assertThat(result.notices()).hasSize(2).first().asString().contains("paused to leave 2.4");
    assertThat(result.notices().get(1)).endsWith("dropped in all: " + accounts.dropped().total());
    assertThat(accounts.dropped().total()).isPositive();
    assertThat(Spans.read(spans)).isNotEmpty().hasSize((int) accounts.exported());
    Path copy = Files.copy(spans, result.folder().resolve("copy.jsonl"));
    assertThat(ReportJson.of(copy).cells("kernels", "name", "count")).containsExactly("first 3000");
  }

  @Test
  void aShortRunFitsOnAVolumeThatIsNearlyFullAndALongOneLeavesHalfOfTheRest() throws IOException {
    Files.write(ballast, new byte[15 * MIB]);

    Result result = app("first:3").run().assertSuccess();

    assertThat(result.notices()).isEmpty();
    Accounts.assertAllArrived(result, Spans.read(spans));
    assertThat(app("first:3000").run().assertSuccess().stderr()).contains("paused to leave");
    assertThat(volume.freeBytes()).isGreaterThanOrEqualTo(MIB / 2);
  }

  @Test
  void allFilesWaitForRoomAndThenGoOnWithoutLoss() throws IOException {
    Files.write(ballast, new byte[16 * MIB - LAST_ROOM]);
    Path metrics = volume.root().resolve("metrics.jsonl");
    Jvm jvm = app("first:300").option("metrics-file", metrics).option("flush", "100ms");
    try (Child child = jvm.start()) {
      child.awaitThat("both pause", () -> lines(child, "paused to leave") == 2);
      child.awaitLine("done");
      assertThat(volume.freeBytes()).isEqualTo(LAST_ROOM);

      Files.delete(ballast);
      child.awaitThat("both go on", () -> lines(child, "export has recovered") == 2);
      Result result = child.await().assertSuccess();

      assertThat(result.notices()).hasSize(4);
      Accounts.assertAllArrived(result, Spans.read(spans));
      assertThat(Metrics.read(metrics).named("gpu.kernel.duration").count()).isEqualTo(300);
    }
  }

  @Test
  void rotationGoesOnWhereItsFilesWouldNotFit() throws IOException {
    Files.write(ballast, new byte[10 * MIB]);

    Result result = app("first:5000", "second:1").option("file-size", "100m").run().assertSuccess();

    assertThat(result.notices()).isEmpty();
    assertThat(volume.freeBytes()).isGreaterThan(RESERVE);
    assertThat(ballast).hasSize(10 * MIB);
    try (Stream<Path> files = Files.list(volume.root())) {
      assertThat(files.filter(file -> !file.equals(ballast)).map(Folders::read))
          .anyMatch(text -> text.contains("\"name\":\"second\""));
    }
  }

  private static long lines(Child child, String text) {
    return child.stderr().lines().filter(line -> line.contains(text)).count();
  }
}
