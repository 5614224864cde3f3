package io.gpuspan.e2e.incident;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Span;
import io.gpuspan.e2e.Spans;
import io.gpuspan.e2e.incident.Findings.Finding;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A hang behind a user event is blamed on the line that made the event. */
class UserEventIT {
  private static final Tags LINES = new Tags(UserEventApp.class);
  private static final List<String> WAYS =
      List.of("direct", "barrier", "chain", "second", "download", "polled");

  private static String blame(String tag) {
    return "The user event from clCreateUserEvent at " + LINES.at(tag) + " has not been set";
  }

  private static Spans stalls(Child child, String words) {
    return child
        .spans()
        .with("gpuspan.incident", "stalled")
        .where(span -> span.text("gpuspan.evidence").contains(words));
  }

  @Test
  void howeverTheWorkIsBehindIt() {
    Jvm jvm = Jvm.app(Jdk.JDK17, UserEventApp.class, WAYS.toArray()).option("stall", "1s");
    try (Child child = jvm.start()) {
      for (String way : WAYS) {
        child.awaitThat(way + " is exported", () -> !stalls(child, blame(way)).isEmpty());
        Span stall = stalls(child, blame(way)).single();
        assertThat(stall.number("code.line.number")).isEqualTo(LINES.line(way));
        assertThat(stall.attributes()).doesNotContainKey("gpu.kernel.name");
        assertThat(stall.children().layer("device")).isEmpty();
      }
      assertThat(stalls(child, "tick at"))
          .allMatch(one -> one.text("gpuspan.evidence").startsWith("The user event"));
      assertThat(child.stderr()).contains("stalled: The user event from clCreateUserEvent at");
      assertThat(Jvm.command(Jdk.JDK17, "status", child.pid()).run().stdout())
          .contains(WAYS.stream().map(UserEventIT::blame).toList());
      assertThat(Findings.in(child.terminate().spansFile()).all("stalled"))
          .map(Finding::line)
          .containsAll(WAYS.stream().map(LINES::line).toList());
    }
  }

  @Test
  void aKernelThatHangsAheadOfItIsBlamedInstead() {
    try (Child child =
        Jvm.app(Jdk.JDK17, UserEventApp.class, "ahead").option("stall", "1s").start()) {
      child.awaitThat("it is exported", () -> !stalls(child, "gate at").isEmpty());
      assertThat(stalls(child, "gate at").single().text("gpuspan.evidence"))
          .startsWith("gate at ")
          .doesNotContain("user event");
      child.terminate();
    }
  }

  @Test
  void alsoWhenTheJvmIsHeldUp() throws IOException {
    try (Child child =
        Jvm.app(Jdk.JDK17, UserEventApp.class, "pinned")
            .withOpenTelemetry()
            .option("stall", "3s")
            .start()) {
      child.awaitThat("it is told", () -> child.stderr().contains("The JVM is held up too"));
      assertThat(child.stderr()).contains(blame("pinned"));
      Path recorder = RecorderIT.recorderOf(child.pid());
      child.kill();
      assertThat(Findings.in(recorder).all("stalled"))
          .map(Finding::line)
          .contains(LINES.line("pinned"));
      Files.delete(recorder);
    }
  }
}
