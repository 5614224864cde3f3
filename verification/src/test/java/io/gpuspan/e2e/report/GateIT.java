package io.gpuspan.e2e.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** {@code compare --threshold} on runs whose kept spans are only their beginning. */
class GateIT {
  private static Path base;

  @BeforeAll
  static void record() throws IOException {
    base = release("-Dwork=1");
  }

  /** Returns a folder with the run's spans, profile and metrics. */
  private static Path release(String flag) throws IOException {
    Result run =
        Jvm.app(Jdk.JDK17, Habits.class, "loop")
            .withMetrics()
            .env("POCL_DEVICES", "basic")
            .flags(flag)
            .run()
            .assertSuccess();
    Path folder = Folders.fresh("release");
    Files.copy(run.spansFile(), folder.resolve("gpu.jsonl"));
    Files.copy(run.folder().resolve("metrics.jsonl"), folder.resolve("metrics.jsonl"));
    return folder;
  }

  private static Result compare(Object... words) {
    Object[] all = Stream.concat(Stream.of("compare", "--threshold"), Stream.of(words)).toArray();
    return Jvm.command(Jdk.JDK17, all).run();
  }

  @Test
  void aSlowdownAfterTheKeptSpansFailsWithOrWithoutMetrics() throws IOException {
    Path slower = release("-Dwork=5");
    for (String file : List.of("", "gpu.jsonl")) {
      assertThat(compare(10, base.resolve(file), slower.resolve(file)).assertExit(3).stdout())
          .contains("30,000 launches, by its profile", "churn went from");
    }
    compare(10, base, base).assertSuccess();
  }

  @Test
  void twiceTheLaunchesFailUnlessTheRunIsSaidToBeLonger() throws IOException {
    Path longer = release("-Dlaunches=60000");
    assertThat(compare(10, base, longer).assertExit(3).stdout())
        .containsPattern("churn +(more|slower)")
        .contains("--length-ratio");
    // The load of the test machine may change between the two runs.
    assertThat(compare(1000, "--length-ratio", 2, base, longer).assertSuccess().stdout())
        .doesNotContainPattern("churn +more");
    assertThat(compare(10, "--length-ratio", 0, base, longer).assertExit(2).stderr())
        .contains("not a ratio");
  }

  @Test
  void keptSpansAloneCannotBeChecked() throws IOException {
    Path kept = Folders.fresh("kept").resolve("gpu.jsonl");
    try (Stream<String> lines = Files.lines(base.resolve("gpu.jsonl"))) {
      Files.write(kept, lines.filter(line -> line.contains("resourceSpans")).toList());
    }
    assertThat(compare(10, base, kept).assertExit(1).stderr()).contains("no profile or metrics");
  }

  @Test
  void whatIsOverTheThresholdButUnprovenHasItsOwnStatus() throws IOException {
    Path folder = Folders.fresh("once");
    Path quick = Files.writeString(folder.resolve("quick.txt"), "1000000:1100000 0:0 blur:1:7\n");
    Path slow = Files.writeString(folder.resolve("slow.txt"), "1000000:1900000 0:0 blur:1:7\n");
    assertThat(compare(10, quick, slow).assertExit(4).stdout())
        .contains("In doubt", "blur went from 100 us to 900 us")
        .doesNotContain("Passed");
  }
}
