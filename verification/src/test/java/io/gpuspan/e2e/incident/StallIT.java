package io.gpuspan.e2e.incident;

import static io.gpuspan.e2e.incident.StallApp.FIRST_TRACE;
import static io.gpuspan.e2e.incident.StallApp.REQUEST_SPAN;
import static io.gpuspan.e2e.incident.StallApp.SECOND_TRACE;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Metrics;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import io.gpuspan.e2e.Spans;
import io.gpuspan.e2e.incident.Findings.Finding;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Hangs on PoCL. A loaded machine can stall a build too, so each test looks for its own. */
class StallIT {
  private static final Tags LINES = new Tags(StallApp.class);

  private static Jvm app(Jdk jdk, String how, String sample) {
    return Jvm.app(jdk, StallApp.class, how)
        .withOpenTelemetry()
        .option("stall", "1s")
        .option("sample", sample);
  }

  private static Spans stalls(Spans spans, String kernel) {
    return spans
        .with("gpuspan.incident", "stalled")
        .where(span -> span.text("gpuspan.evidence").contains(kernel));
  }

  private static Spans awaitStall(Child child, String kernel) {
    child.awaitThat("the stall is exported", () -> !stalls(child.spans(), kernel).isEmpty());
    return stalls(child.spans(), kernel);
  }

  @ParameterizedTest
  @CsvSource({"JDK17, auto", "JDK25, off"})
  void aHangIsReportedOnceWhileItLastsAndItsTrueSpanFollows(Jdk jdk, String sample) {
    Jvm jvm = app(jdk, "wait", sample);
    try (Child child = jvm.start()) {
      Span stall = awaitStall(child, "gate").single();
      Span kernel = stall.children().layer("device").single();
      assertThat(kernel.name()).isEqualTo("gate");
      assertThat(kernel.number("code.line.number")).isEqualTo(LINES.line("gate"));
      Span wait = stall.children().layer("java").single();
      assertThat(wait.text("thread.name")).isEqualTo("main");
      assertThat(wait.text("code.stacktrace")).contains(LINES.at("wait"), "StallApp.main");
      assertThat(stall.descendants().names()).contains("clFinish");
      assertThat(stall.descendants().with("gpuspan.unfinished", true)).hasSize(3);
      assertThat(stall.text("gpuspan.kept_for")).isEqualTo("stall");

      List<Finding> found = Findings.in(jvm.folder().resolve("spans.jsonl")).all("stalled");
      assertThat(
              found.stream().filter(one -> one.line() == LINES.line("gate")).map(Finding::evidence))
          .singleElement(InstanceOfAssertFactories.STRING)
          .contains("gate at " + LINES.at("gate") + " has not finished")
          .contains("Thread main has been waiting in clFinish at " + LINES.at("wait"))
          .contains("Queued behind it: tick at " + LINES.at("behind") + " (3 times)");

      Result result = child.await().assertSuccess();
      Spans spans = result.spans().assertContract();
      assertThat(stalls(spans, "gate")).hasSize(1);
      assertThat(result.notices()).filteredOn(line -> line.contains("gate at")).hasSize(1);
      Span truth =
          spans.layer("device").named("gate").where(one -> !one.id().equals(kernel.id())).single();
      assertThat(truth.attributes()).doesNotContainKey("gpuspan.unfinished");
      assertThat(truth.end()).isGreaterThan(kernel.end());
      assertThat(truth.root().descendants().named("clFinish")).hasSize(1);
    }
  }

  @Test
  void eachRequestSeesTheStallAndTheVictimNamesWhatItWaitedBehind() {
    try (Child child = app(Jdk.JDK17, "requests", "auto").start()) {
      child.awaitThat("both requests have it", () -> stalls(child.spans(), "gate").size() == 2);
      Spans spans = child.await().assertSuccess().spans().assertContract(REQUEST_SPAN);

      Spans stalls = stalls(spans, "gate");
      assertThat(stalls).map(Span::traceId).containsExactlyInAnyOrder(FIRST_TRACE, SECOND_TRACE);
      assertThat(stalls).map(Span::parentId).containsOnly(REQUEST_SPAN);
      Spans finished = spans.layer("device").where(one -> one.number("gpu.queue.wait_ns") != null);
      Span gate = finished.named("gate").single();
      Span tick = finished.named("tick").single();
      assertThat(tick.traceId()).isEqualTo(SECOND_TRACE);
      assertThat(tick.text("gpu.queue.blocked_by")).isEqualTo("gate");
      assertThat(tick.proto().getLinksList()).hasSize(1);
      assertThat(tick.proto().getLinks(0).getTraceId()).isEqualTo(gate.proto().getTraceId());
      assertThat(tick.proto().getLinks(0).getSpanId()).isEqualTo(gate.proto().getSpanId());
      assertThat(gate.attributes()).doesNotContainKey("gpu.queue.blocked_by");
    }
  }

  @Test
  void amongManyCommandsItListsThoseOutstandingAndBlamesNoneWrongly() {
    try (Child child = app(Jdk.JDK17, "burst", "off").start()) {
      Span stall = awaitStall(child, "gate").get(0);
      assertThat(stall.children().layer("device").names()).isSubsetOf("gate");
      assertThat(stall.text("gpu.kernel.name")).isIn(null, "gate");
      child.await().assertSuccess();
    }
  }

  @Test
  void aHangAtTheBackOfALongQueueIsNamed() {
    try (Child child = app(Jdk.JDK17, "deep", "off").start()) {
      assertThat(awaitStall(child, "gate at " + LINES.at("alone"))).hasSize(1);
      child.await().assertSuccess();
    }
  }

  @Test
  void aWaitForAUserEventBlamesNoKernel() {
    try (Child child = app(Jdk.JDK17, "user", "off").start()) {
      Span stall = awaitStall(child, "in clWaitForEvents at " + LINES.at("user")).single();
      assertThat(stall.text("gpuspan.evidence")).doesNotContain("tick");
      assertThat(stall.children().layer("device")).isEmpty();
    }
  }

  @Test
  void anOutOfOrderQueueDoesNotBlameItsOldestCommand() {
    try (Child child = app(Jdk.JDK17, "unordered", "off").start()) {
      Span stall = awaitStall(child, "gate at").get(0);
      assertThat(stall.text("gpuspan.evidence")).contains("cannot be told", "tick at");
      assertThat(stall.attributes()).doesNotContainKey("gpu.kernel.name");
    }
  }

  @Test
  void aHangThatStopsTheCollectorIsStillToldAndShown() throws IOException {
    try (Child child = app(Jdk.JDK17, "pinned", "off").option("stall", "3s").start()) {
      child.awaitThat("it is told", () -> child.stderr().contains("The JVM is held up too"));
      assertThat(child.stderr())
          .contains("in clEnqueueReadBuffer at " + LINES.at("pinned"))
          .contains("gate at " + LINES.at("alone"));
      assertThat(Jvm.command(Jdk.JDK17, "status", child.pid()).run().stdout())
          .contains("gate at " + LINES.at("alone"));
      Path recorder = RecorderIT.recorderOf(child.pid());
      child.kill();
      Files.delete(recorder);
    }
  }

  /** The metrics alone would fill this eden several times during the call. */
  @ParameterizedTest
  @CsvSource({"G1", "Serial", "Parallel"})
  void theAgentMakesNoCollectionDueWhileAnArrayIsPinned(String collector) {
    Jvm jvm = app(Jdk.JDK17, "brim", "auto").withMetrics().option("flush", "10ms");
    jvm.flags("-XX:+Use" + collector + "GC", "-Xmn16m", "-Xlog:gc:file=gc.log");
    try (Child child = jvm.start()) {
      assertThat(awaitStall(child, "gate at " + LINES.at("alone"))).hasSize(1);
      LockSupport.parkNanos(2_000_000_000);
      Path log = jvm.folder().resolve("gc.log");
      long earlier = Folders.read(log).lines().count();

      Result result = child.await().assertSuccess();
      assertThat(Folders.read(log).lines().skip(earlier).limit(1))
          .noneMatch(next -> next.contains("GCLocker"));
      assertThat(result.spans().layer("java").named("CL.clEnqueueReadBuffer")).isNotEmpty();
    }
  }

  @Test
  void makingRoomDoesNotWaitForTheLongPinOfAThreadWithoutAGpu() {
    Jvm jvm = app(Jdk.JDK17, "beside", "off").option("recorder", "off");

    Result result = jvm.flags("-XX:+UseSerialGC", "-Xmn20m").run();
    assertThat(result.assertSuccess().stdout()).contains("did not wait");
  }

  @ParameterizedTest
  @CsvSource({"unawaited, alone", "polled, polled"})
  void aKernelThatNoThreadWaitsForStallsToo(String how, String tag) {
    try (Child child = app(Jdk.JDK17, how, "off").start()) {
      Span stall = awaitStall(child, "gate").single();
      assertThat(stall.number("code.line.number")).isEqualTo(LINES.line(tag));
      assertThat(stall.children().names()).containsExactly("gate");
      assertThat(Findings.in(child.terminate().spansFile()).only("ended_in_flight").line())
          .isEqualTo(LINES.line(tag));
    }
  }

  @Test
  void workThatHasFinishedUnobservedIsNoStall() {
    Result result = app(Jdk.JDK17, "idle", "off").option("stall", "5s").flags("-Didle=6500").run();

    assertThat(result.assertSuccess().spans().with("gpuspan.incident", "stalled"))
        .allMatch(stall -> !stall.children().layer("java").isEmpty(), "is of a call, if any");
  }

  @Test
  void aHungAparapiKernelIsNamedByItsClass() {
    try (Child child = app(Jdk.JDK17, "aparapi", "auto").start()) {
      String name = "Endless";
      Span stall = awaitStall(child, name + " at").get(0);
      assertThat(stall.text("gpu.kernel.name")).isEqualTo(name);
      assertThat(stall.number("code.line.number")).isEqualTo(LINES.line("execute"));
      assertThat(stall.children().layer("java").single().text("gpu.binding")).isEqualTo("aparapi");

      Findings report = Findings.in(child.terminate().spansFile());
      assertThat(report.rows("kernels")).noneMatch(row -> row.has("total_ns"));
    }
  }

  @Test
  void statusAndTheMetricsShowAHangEvenWithNoThreshold() {
    Jvm jvm = app(Jdk.JDK25, "wait", "off").option("stall", "off").option("flush", "100ms");
    Path metrics = jvm.folder().resolve("metrics.jsonl");
    try (Child child = jvm.withMetrics().start()) {
      Supplier<String> status = () -> Jvm.command(Jdk.JDK17, "status", child.pid()).run().stdout();
      child.awaitThat(
          "it waits", () -> status.get().contains("CL.clFinish at " + LINES.at("wait")));
      assertThat(status.get())
          .containsSubsequence(
              "StallApp (pid " + child.pid() + "): running",
              "Thread main",
              "gate at " + LINES.at("gate") + ", from thread main",
              "tick at " + LINES.at("behind"),
              "Live memory",
              "4.00 KiB");
      assertThat(Jvm.command(Jdk.JDK17, "status").run().assertSuccess().stdout())
          .containsPattern("\n" + child.pid() + " +\\S+StallApp +running");

      Result result = child.await().assertSuccess();
      assertThat(result.notices()).isEmpty();
      assertThat(Folders.read(metrics).lines().map(Metrics::parse))
          .anyMatch(
              during ->
                  during.named("gpu.operations.in_flight").total() == 4
                      && during.named("gpu.operations.oldest_age").sum() > 0);
      Metrics after = result.metrics();
      assertThat(after.named("gpu.operations.in_flight").points()).hasSize(1);
      assertThat(after.named("gpu.operations.in_flight").total()).isZero();
      assertThat(after.named("gpu.memory.usage").total()).isEqualTo(4096);
      assertThat(after.named("gpu.build.duration").count()).isEqualTo(1);
      assertThat(after.named("gpu.wait.duration").count()).isEqualTo(1);
      assertThat(after.named("gpu.device.busy_time").sum())
          .isCloseTo(after.named("gpu.kernel.duration").sum(), Offset.offset(0.001));
      assertThat(Jvm.command(Jdk.JDK17, "status", child.pid()).run().assertExit(1).stderr())
          .contains("has no flight recorder");
    }
  }
}
