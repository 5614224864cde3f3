package io.gpuspan.e2e.export;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Accounts;
import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.HttpReceiver;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Receiver;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Spans;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What becomes of the application and of {@code file=} when writing goes wrong. */
class FileFaultsIT {
  @OnEachJdk
  void anUnwritableFileIsNamedOnceAndSparesTheEndpoint(Jdk jdk) throws IOException {
    // Below a regular file, where not even root can write.
    Path file = Files.createFile(Folders.fresh("unwritable").resolve("plain")).resolve("x.jsonl");
    try (Receiver receiver = new HttpReceiver()) {
      Result result =
          Jvm.app(jdk, Workload.class, "first:3")
              .option("file", file)
              .option("endpoint", receiver.url())
              .run()
              .assertSuccess();

      assertThat(result.stdout()).isEqualTo("done first:3\n");
      assertThat(result.notices()).hasSize(2).first().asString().contains(file.toString());
      assertThat(result.notices().get(1)).contains("at exit", "lacks the last of the profile");
      assertThat(result.stderr()).doesNotContain("\tat ");
      assertThat(receiver.spans().assertContract().layer("device").named("first")).hasSize(3);
    }
  }

  @OnEachJdk
  void aFullDiskGetsOneLineAndItsLossesAreCounted(Jdk jdk) {
    Result result =
        Jvm.app(jdk, Workload.class, "first:30000")
            .withMetrics()
            .option("file", "/dev/full")
            .option("sample", "all")
            .flags("-Xmx64m")
            .run()
            .assertSuccess();

    assertThat(result.stdout()).isEqualTo("done first:30000\n");
    assertThat(result.notices()).filteredOn(line -> line.contains("/dev/full")).hasSize(1);
    assertThat(result.stderr()).contains("No space left on device").doesNotContain("\tat ");
    assertThat(Accounts.assertBalanced(result).exported()).isZero();
  }

  @OnEachJdk
  void aKilledJvmLeavesLinesThatParse(Jdk jdk) {
    Jvm jvm = Jvm.app(jdk, Workload.class, "first:100000000").option("sample", "all");
    try (Child child = jvm.start()) {
      Path file = jvm.folder().resolve("spans.jsonl");
      child.awaitThat("it is busy writing", () -> file.toFile().length() > 2_000_000);
      child.kill().assertExit(128 + 9);

      assertThat(child.spans().layer("device").named("first")).isNotEmpty();
      assertThat(Jvm.command(jdk, "report", file).run().assertSuccess().stdout()).contains("first");
    }
  }

  @OnEachJdk
  void twoJvmsWriteAFileEach(Jdk jdk) {
    Path folder = Folders.fresh("shared");
    Path pattern = folder.resolve("gpu-%p.jsonl");
    try (Child one = Jvm.app(jdk, Workload.class, "first:3").option("file", pattern).start();
        Child two = Jvm.app(jdk, Workload.class, "second:3").option("file", pattern).start()) {
      one.awaitLine("done");
      two.awaitLine("done");
      Path[] files = {fileOf(one, folder), fileOf(two, folder)};

      assertThat(folder.toFile().list()).hasSize(2);
      assertThat(kernelsIn(files[0])).containsExactly("first", "first", "first");
      assertThat(kernelsIn(files[1])).containsExactly("second", "second", "second");
      // The same program twice must not give the same ids.
      Spans.read(files).assertContract();
    }
  }

  private static Path fileOf(Child child, Path folder) {
    return folder.resolve("gpu-" + child.await().assertSuccess().pid() + ".jsonl");
  }

  private static List<String> kernelsIn(Path file) {
    return Spans.read(file).layer("device").operation("launch").names();
  }
}
