package io.gpuspan.e2e.incident;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.HttpReceiver;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.OnEachJdk;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Spans;
import io.gpuspan.e2e.Volume;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Test;

/** The flight recorder's file: what outlives a process, and where it lies. */
class RecorderIT {
  private static final Tags LINES = new Tags(DyingApp.class);

  private static Jvm app(Jdk jdk, String end) {
    return Jvm.app(jdk, DyingApp.class, end)
        .option("sample", "off")
        .flags("-XX:-CreateCoredumpOnCrash");
  }

  private static Spans lastLaunches(Spans spans) {
    return spans.layer("java").operation("launch").with("code.line.number", LINES.line("last"));
  }

  static Path recorderOf(long pid) {
    String status = Jvm.command(Jdk.JDK17, "status", pid).run().assertSuccess().stdout();
    return Path.of(status.lines().skip(1).findFirst().orElseThrow().replace("Recorder: ", ""));
  }

  @OnEachJdk
  void aCrashNamesTheLaunchThatWasOutstanding(Jdk jdk) {
    Result result = app(jdk, "crash").option("recorder", "crash-%p.gpuspan").run();

    assertThat(result.exitStatus()).isNotZero();
    Findings report = Findings.in(result.folder().resolve("crash-" + result.pid() + ".gpuspan"));
    assertThat(report.only("ended_in_flight").line()).isEqualTo(LINES.line("stray"));
    assertThat(report.only("ended_in_flight").evidence()).contains("stray").doesNotContain("tick");
  }

  @Test
  void theLatestLaunchIsListedHoweverManyCameBefore() {
    Result result =
        app(Jdk.JDK17, "crash").flags("-Dbefore=3000").option("recorder", "flight").run();

    assertThat(Findings.in(result.folder().resolve("flight")).all("ended_in_flight"))
        .anyMatch(found -> found.evidence().contains("stray at " + LINES.at("stray")));
  }

  @Test
  void anApplicationThatCopiesItsOwnRecorderIsStillRunning() {
    Jvm jvm = app(Jdk.JDK17, "copy").option("recorder", "flight");
    try (Child child = jvm.start()) {
      child.awaitLine("copied");
      assertThat(Jvm.command(Jdk.JDK17, "status", jvm.folder().resolve("flight")).run().stdout())
          .contains("): running");
    }
  }

  @Test
  void afterAHaltEveryCommandReadsTheLastCalls() throws Exception {
    Result result = app(Jdk.JDK17, "halt").option("recorder", "flight").run().assertExit(9);
    Path recorder = result.folder().resolve("flight");
    Path converted = result.folder().resolve("converted.jsonl");

    Jvm.command(Jdk.JDK17, "convert", recorder, "--to", "otlp", "-o", converted)
        .run()
        .assertSuccess();
    Spans launches = lastLaunches(Spans.read(converted).assertContract());
    assertThat(launches.with("gpu.kernel.name", "tick").with("thread.name", "main")).hasSize(20);
    assertThat(launches.get(0).resource()).containsEntry("service.name", DyingApp.class.getName());
    assertThat(launches.get(0).start() / 1_000_000)
        .isBetween(
            Files.getLastModifiedTime(recorder).toMillis() - 300_000, System.currentTimeMillis());
    assertThat(Findings.in(recorder).all("ended_in_flight")).isEmpty();
    try (HttpReceiver receiver = new HttpReceiver()) {
      Jvm.command(Jdk.JDK17, "send", recorder, "--endpoint", receiver.url()).run().assertSuccess();
      assertThat(lastLaunches(receiver.spans())).hasSize(20);
    }
  }

  @Test
  void thePrivateFileOutlivesAKillButNotACleanExit() throws IOException {
    Path kept;
    try (Child child = app(Jdk.JDK17, "wait").start()) {
      child.awaitLine("ready");
      Path file = recorderOf(child.pid());
      assertThat(Files.getPosixFilePermissions(file))
          .isEqualTo(PosixFilePermissions.fromString("rw-------"));
      child.await().assertSuccess();
      assertThat(file).doesNotExist();
    }
    try (Child child = app(Jdk.JDK25, "wait").start()) {
      child.awaitLine("ready");
      kept = recorderOf(child.pid());
      child.kill();
      assertThat(Jvm.command(Jdk.JDK17, "status").run().stdout())
          .containsPattern("\n" + child.pid() + " +\\S+DyingApp +dead, .*" + kept);
    }
    assertThat(Findings.in(kept).rows("kernels").get(0).get("count").getAsInt()).isEqualTo(20);
    Files.delete(kept);
  }

  @Test
  void recordersLeaveHalfOfSharedMemoryAndAreFoundElsewhere() {
    List<Child> children = new ArrayList<>();
    try (Volume shared = new Volume(20, Path.of("/dev/shm"))) {
      for (int i = 0; i < 3; i++) {
        children.add(shared.enter(app(Jdk.JDK17, "wait")).start());
      }
      children.forEach(child -> child.awaitLine("ready"));

      assertThat(shared.freeBytes()).isBetween(10L << 20, 12L << 20);
      String status = shared.enter(Jvm.command(Jdk.JDK17, "status")).run().stdout();
      for (Child child : children) {
        assertThat(status).containsPattern("\n" + child.pid() + " +\\S+DyingApp +running");
        assertThat(child.await().assertSuccess().notices()).isEmpty();
      }
    } finally {
      children.forEach(Child::close);
    }
  }

  static final class Idle {
    public static void main(String[] arguments) {
      System.out.println("ready");
      Kernels.awaitInput();
    }
  }

  @OnEachJdk
  void aJvmWithoutGpuWorkMakesNoFile(Jdk jdk) throws IOException {
    Path temporary = Folders.fresh("temporary");
    try (Child child = Jvm.app(jdk, Idle.class).flags("-Dgpuspan.tmpdir=" + temporary).start()) {
      child.awaitLine("ready");
      assertThat(Files.readString(Path.of("/proc/" + child.pid() + "/maps")))
          .contains("libgpuspan.so")
          .doesNotContain("gpuspan-recorders");
      assertThat(temporary).isEmptyDirectory();
      assertThat(Jvm.command(Jdk.JDK17, "status", child.pid()).run().assertExit(1).stderr())
          .contains("has not used a GPU");
    }
  }

  @Test
  void aNamedFileIsNeverTakenFromItsOwner() throws IOException {
    Path folder = Folders.fresh("recorders");
    Path named = folder.resolve("flight");
    try (Child first = app(Jdk.JDK17, "wait").option("recorder", named).start()) {
      first.awaitLine("ready");
      assertThat(app(Jdk.JDK17, "wait").option("recorder", named).run().assertSuccess().notices())
          .singleElement(InstanceOfAssertFactories.STRING)
          .contains("another process is using it; put %p in its name");
      first.kill();
      assertThat(app(Jdk.JDK17, "wait").option("recorder", named).run().notices()).isEmpty();
      assertThat(Jvm.command(Jdk.JDK17, "status", folder.resolve("flight.1")).run().stdout())
          .contains("(pid " + first.pid() + "): dead");
      assertThat(Jvm.command(Jdk.JDK17, "status", named).run().stdout()).contains("): exited at");
    }

    Path notes = Files.writeString(folder.resolve("notes"), "mine");
    assertThat(app(Jdk.JDK17, "wait").option("recorder", notes).run().assertSuccess().notices())
        .hasSize(1);
    assertThat(notes).hasContent("mine");
  }

  @Test
  void withNoFileStatusSaysWhy() {
    try (Child child = app(Jdk.JDK17, "wait").option("recorder", "off").start()) {
      child.awaitLine("ready");
      assertThat(Jvm.command(Jdk.JDK17, "status", child.pid()).run().assertExit(1).stderr())
          .contains("recorder=off");
    }
  }
}
