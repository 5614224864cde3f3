package io.gpuspan.tools.report;

import static io.gpuspan.tools.report.Trace.MIB;
import static io.gpuspan.tools.report.Trace.MS;
import static io.gpuspan.tools.report.Trace.US;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import io.gpuspan.tools.read.Reading;
import io.gpuspan.tools.report.figures.SourceLine;
import io.gpuspan.tools.report.findings.Finding;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** For each finding: a trace that shows it, and the healthy traces that most resemble it. */
class FindingsTest {
  @Test
  void aHealthyRunHasNone() {
    assertNone(Trace.healthy());
  }

  @Test
  void manyHealthyProcessesDoNotAddUpToOne() {
    assertNone(Collections.nCopies(12, 0).stream().map(i -> Trace.healthy()).toArray(Trace[]::new));
  }

  @Nested
  class Fallback {
    @Test
    void namesTheKernelAndTheReason() {
      Trace trace =
          new Trace()
              .repeat(
                  3,
                  t ->
                      t.java(20, Operation.LAUNCH, "Blur.execute", MS)
                          .with(Keys.KERNEL_NAME, "Blur")
                          .with(Keys.FALLBACK_REASON, "FP64 required but not supported"));
      Finding finding = assertOnly("aparapi_fallback", 20, trace);
      assertThat(finding.evidence()).contains("Blur", "3 times", "FP64 required");
      assertThat(finding.advice()).contains("float");
    }

    @Test
    void isSilentWhenAparapiUsedTheDevice() {
      assertNone(new Trace().repeat(3, t -> t.java(20, Operation.LAUNCH, "Blur.execute", MS)));
    }
  }

  @Nested
  class Copies {
    private void roundTrip(Trace trace, long kernelNs) {
      trace.copy(30, "host_to_device", 4 * MIB, 2 * MS);
      trace.launch(31, "blur", kernelNs);
      trace.copy(32, "device_to_host", 4 * MIB, MS);
    }

    @Test
    void pointsAtTheCostliestCopy() {
      Finding finding =
          assertOnly("copies_dominate", 30, new Trace().repeat(10, t -> roundTrip(t, MS)));
      assertThat(finding.evidence())
          .contains("20 copies", "80.0 MiB", "30.0 ms", "10.0 ms", "10 launches of blur");
    }

    @Test
    void findsOneStarvedKernelBesideABusyOne() {
      Trace trace = new Trace().repeat(10, t -> roundTrip(t, MS));
      trace.launch(40, "solve", 50 * MS);
      assertThat(assertOnly("copies_dominate", 30, trace).evidence()).contains("blur");
    }

    @Test
    void weighsAllKernelsWhenCopiesHaveBatchesOfTheirOwn() {
      Trace trace =
          new Trace()
              .repeat(10, t -> t.copy(30, "host_to_device", MIB, 2 * MS))
              .repeat(10, t -> t.launch(31, "blur", MS));
      assertThat(assertOnly("copies_dominate", 30, trace).evidence()).contains("all kernels");
    }

    @Test
    void isSilentWhenKernelsTakeLongerOrLittleIsAtStake() {
      assertNone(new Trace().repeat(10, t -> roundTrip(t, 4 * MS)));
      assertNone(new Trace().repeat(2, t -> roundTrip(t, MS)));
    }

    @Test
    void isSilentWhenSamplingKeptTheUploadAndDroppedItsLaunches() {
      Trace trace = new Trace().sample("ratio:0.01");
      trace.copy(30, "host_to_device", 900 * MIB, 200 * MS);
      assertNone(trace.repeat(10, t -> t.launch(31, "step", MS)));
    }
  }

  @Nested
  class Pinning {
    @Test
    void findsAPinInsideEachCopy() {
      Trace trace =
          new Trace().repeat(20, t -> t.pin(t.copy(50, "host_to_device", MIB, MS).parent));
      assertThat(assertOnly("repeated_pinning", 50, trace).evidence())
          .contains("20 times", "80.0 MiB", "copy calls");
    }

    @Test
    void findsAPinBesideEachCopyInAnHsaLog() throws IOException {
      String round =
          """
          %1$d000000:%1$d100000 7:7 hsa_amd_memory_lock_to_pool(0x7f00, 1048576, 0, 0, {handle=1}) = 0
          %1$d200000:%1$d300000 7:7 hsa_amd_memory_async_copy(0x1, {handle=2}, 0x7f00, {handle=3}, 64) = 0
          %1$d400000:%1$d500000 7:7 hsa_amd_memory_unlock(0x7f00) = 0
          """;
      Reporter reporter = new Reporter();
      Reading.of(IntStream.range(0, 12).mapToObj(i -> round.formatted(1000 + i)).collect(joining()))
          .replay(reporter);
      assertThat(reporter.report().findings())
          .extracting(Finding::evidence)
          .singleElement()
          .asString()
          .contains("hsa_amd_memory_lock_to_pool pinned host memory 12 times (12.0 MiB");
    }

    @Test
    void isSilentWhenManyBuffersArePinnedOnceAndThenCopied() {
      assertNone(
          new Trace()
              .repeat(20, t -> t.pin(t.call(49, Operation.ALLOC, "hipHostMalloc", US)))
              .repeat(20, t -> t.copy(50, "host_to_device", MIB, MS)));
    }
  }

  @Nested
  class Builds {
    @Test
    void countsEachBuildOnceThoughItTakesTwoCalls() {
      Finding finding =
          assertOnly("repeated_build", 60, new Trace().repeat(6, t -> t.build(60, 7)));
      assertThat(finding.evidence()).contains("clBuildProgram", "6 times", "180 ms");
    }

    @Test
    void knowsAnAparapiKernelByItsClassOnTheJavaLayerAlone() {
      Trace trace =
          new Trace()
              .repeat(
                  6,
                  t -> t.java(60, Operation.BUILD, "compile", MS).with(Keys.KERNEL_NAME, "Blur"));
      assertThat(assertOnly("repeated_build", 60, trace).evidence()).contains("Blur");
    }

    @Test
    void isSilentWhenOneLineBuildsDifferentPrograms() {
      assertNone(new Trace().repeat(20, t -> t.build(60, t.now)));
    }
  }

  @Nested
  class Allocation {
    private Trace loop() {
      return new Trace()
          .repeat(
              15,
              t -> {
                t.call(70, Operation.ALLOC, "clCreateBuffer", 50 * US).with(Keys.MEMORY_BYTES, MIB);
                t.launch(71, "step", MS);
                t.call(72, Operation.FREE, "clReleaseMemObject", US);
              });
    }

    @Test
    void isReportedOnceThoughSeenOnTwoLayers() {
      assertThat(assertOnly("repeated_allocation", 70, loop()).evidence())
          .contains("clCreateBuffer", "15 times", "15.0 MiB");
    }

    @Test
    void needsOnlyTheJavaLayer() {
      assertOnly("repeated_allocation", 70, loop().without(Layer.API, Layer.DEVICE));
    }

    @Test
    void isSilentWhenAllIsAllocatedFirstAndFreedLast() {
      assertNone(
          new Trace()
              .repeat(50, t -> t.call(70, Operation.ALLOC, "clCreateBuffer", US))
              .repeat(50, t -> t.launch(71, "step", MS))
              .repeat(50, t -> t.call(72, Operation.FREE, "clReleaseMemObject", US)));
    }
  }

  @Nested
  class Launches {
    @Test
    void comparesTheKernelWithItsCall() {
      Trace trace = new Trace().repeat(300, t -> t.launch(80, "increment", 2 * US));
      assertThat(assertOnly("tiny_launches", 80, trace).evidence())
          .contains("increment", "300 times", "2.00 us", "4.00 us");
    }

    @Test
    void isSilentWhenTheyAreFewOrLongOrDwarfed() {
      assertNone(new Trace().repeat(20, t -> t.launch(80, "increment", 2 * US)));
      assertNone(new Trace().repeat(300, t -> t.launch(80, "step", 200 * US)));
      Trace dwarfed = new Trace().repeat(300, t -> t.launch(80, "increment", 2 * US));
      assertNone(dwarfed.repeat(300, t -> t.launch(81, "solve", 10 * MS)));
    }

    @Test
    void isSilentWithoutTimes() {
      Trace trace = new Trace().repeat(300, t -> t.launch(80, "step", 1));
      trace.spans.forEach(span -> span.with(Keys.UNTIMED, true));
      assertNone(trace);
    }
  }

  @Nested
  class Pauses {
    /** The kernel runs through the first 20 ms of a pause of 80, which two traces hold. */
    private Trace stalled() {
      Trace trace = new Trace();
      trace.launch(90, "step", 30 * MS);
      trace.now -= 20 * MS;
      long start = trace.pause(80 * MS).start;
      trace.nextBatch();
      trace.now = start;
      trace.pause(80 * MS);
      trace.launch(90, "step", 30 * MS);
      return trace;
    }

    @Test
    void countsOnlyTheIdlePartAndOnlyOnce() {
      assertThat(assertOnly("gc_idle", 90, stalled()).evidence())
          .contains("for 60.0 ms during 1 pause,", "lasted 80.0 ms");
    }

    @Test
    void survivesMoreDeviceWorkThanIsRemembered() {
      Trace trace = stalled().repeat(70_000, t -> t.launch(91, "short", MS));
      assertThat(Trace.report(trace).findings())
          .singleElement()
          .extracting(Finding::evidence)
          .asString()
          .contains("for 60.0 ms");
    }

    @Test
    void addsUpShortPausesOnlyWhenTheyRecur() {
      Consumer<Trace> round =
          t -> {
            t.launch(90, "step", 10 * MS);
            t.pause(8 * MS);
          };
      assertThat(assertOnly("gc_idle", 90, new Trace().repeat(5, round)).evidence())
          .contains("for 40.0 ms during 5 pauses");
      assertNone(new Trace().repeat(2, round));
    }

    @Test
    void isSilentWhenTheDeviceWorkedThroughThePause() {
      Trace trace = new Trace();
      trace.launch(90, "step", 200 * MS);
      trace.now -= 150 * MS;
      trace.pause(100 * MS);
      assertNone(trace);
    }

    @Test
    void isSilentWhenSomeDeviceWorkIsUnknown() {
      assertNone(stalled().sample("ratio:0.5"));
      assertNone(stalled().without(Layer.DEVICE));
    }
  }

  @Nested
  class Nodes {
    @Test
    void listsTheDeniedAndIgnoresProbes() {
      Trace trace = new Trace();
      trace.open("/dev/dri/renderD128").fails("EACCES");
      trace.open("/dev/dri/renderD129").fails("ENOENT");
      trace.open("/dev/dri/card0").fails("EACCES");
      Finding finding = assertOnly("device_node", null, trace);
      assertThat(finding.evidence())
          .contains("renderD128", "card0", "EACCES")
          .doesNotContain("129");
      assertThat(finding.advice()).contains("group");
    }

    @Test
    void reportsAMissingNodeWhenThereIsNoOther() {
      Trace trace = new Trace();
      trace.open("/dev/kfd").fails("ENOENT");
      assertThat(assertOnly("device_node", null, trace).advice()).contains("--device");
    }

    @Test
    void isSilentWhenALaterAttemptWorked() {
      Trace trace = new Trace();
      trace.open("/dev/nvidia0").fails("EINTR");
      trace.open("/dev/nvidia0");
      assertNone(trace);
    }

    @Test
    void isSilentWhenStraceShowsADeviceInUse() throws IOException {
      Reporter reporter = new Reporter();
      Reading.of(
              """
              open("/dev/kfd", O_RDWR) = -1 ENOENT (No such file or directory)
              open("/dev/nvidiactl", O_RDWR) = -1 EINTR (Interrupted system call)
              open("/dev/nvidiactl", O_RDWR) = 3
              ioctl(3, 0xc020462a, 0x7ffc) = 0
              """)
          .replay(reporter);
      assertThat(reporter.report().findings()).isEmpty();
    }
  }

  @Nested
  class Outliers {
    private Trace runs(int count, IntToLongFunction duration) {
      Trace trace = new Trace();
      for (int i = 0; i < count; i++) {
        trace.launch(40, "grind", duration.applyAsLong(i));
      }
      return trace;
    }

    @Test
    void oneLongRunIsTheFindingAndNotTheManyShortOnes() {
      Finding finding =
          assertOnly("kernel_outlier", 40, runs(500, i -> i == 300 ? 120 * MS : 5 * US));
      assertThat(finding.evidence()).contains("500 times", "5.00 us", "One run took 120 ms");
      assertThat(finding.stake().ns()).isEqualTo(120 * MS - 5 * US);
    }

    @Test
    void samplingHidesNone() {
      Trace keptForBeingSlow = runs(50, i -> i == 0 ? 120 * MS : 5 * US).sample("off");
      keptForBeingSlow.spans.get(0).with(Keys.BATCHES_SKIPPED, 6L);
      assertThat(Trace.report(keptForBeingSlow).findings())
          .singleElement()
          .extracting(Finding::evidence)
          .asString()
          .contains("One run took 120 ms", "of the work that was kept");

      Trace missed = runs(50, i -> MS).sample("rate:1").kernelMetric("grind", 500, 40 * MS, false);
      assertThat(assertOnly("kernel_outlier", 40, missed).evidence())
          .contains("has no span took 40.0 ms");
    }

    @Test
    void countsSeveralAmongThousands() {
      Finding finding =
          assertOnly("kernel_outlier", 40, runs(3000, i -> i % 1000 == 7 ? 50 * MS : MS));
      assertThat(finding.evidence()).contains("3 runs took over 11");
    }

    @Test
    void aFirstRunASecondKindOfWorkAndALargerGridAreNone() {
      assertNone(runs(50, i -> i == 0 ? 120 * MS : MS));
      assertNone(runs(50, i -> i % 4 == 3 ? 120 * MS : MS));
      Trace trace = runs(50, i -> MS);
      trace.launch(40, "grind", 120 * MS).with(Keys.GRID_SIZE, List.of(1L << 20));
      assertNone(trace);
    }
  }

  @Test
  void oneSourceWithManyOptionsIsARebuild() {
    Trace trace = new Trace();
    LongStream.range(0, 8).forEach(width -> trace.build(50, width).with(Keys.SOURCE_HASH, 7L));
    Finding finding = assertOnly("repeated_build", 50, trace);
    assertThat(finding.evidence()).contains("8 times", "8 different sets of options");
    assertThat(finding.advice()).contains("-D");

    Trace library = new Trace();
    IntStream.range(0, 8).forEach(line -> library.build(line, line).with(Keys.SOURCE_HASH, 7L));
    assertNone(library);
  }

  @Test
  void adviceIsForTheBindingInUseAndTheCostliestComesFirst() {
    Trace trace =
        new Trace()
            .repeat(
                12,
                t -> {
                  t.call(1, Operation.ALLOC, "clCreateBuffer", 100 * MS);
                  t.build(2, 5);
                  t.copy(3, "host_to_device", MIB, 50 * MS);
                  t.launch(4, "blur", MS);
                  t.call(5, Operation.FREE, "clReleaseMemObject", US);
                });
    List<Finding> findings = Trace.report(trace).findings();
    assertThat(findings)
        .extracting(Finding::id, finding -> finding.stake().ns())
        .containsExactly(
            tuple("repeated_allocation", 1100 * MS),
            tuple("copies_dominate", 600 * MS),
            tuple("repeated_build", 330 * MS));
    assertThat(findings)
        .noneMatch(finding -> finding.advice().matches(".*(Aparapi|setExplicit|Kernel).*"));

    trace.spans.forEach(span -> span.with(Keys.BINDING, "aparapi"));
    assertThat(Trace.report(trace).findings())
        .hasSize(3)
        .allMatch(finding -> finding.advice().matches(".*(Aparapi|setExplicit|Kernel).*"));
  }

  @Test
  void manyTinyKernelsMakeOneFinding() {
    Trace trace = new Trace();
    for (int i = 0; i < 1000; i++) {
      trace.launch(60, "step" + i % 10, 2 * US);
    }
    assertThat(assertOnly("tiny_launches", 60, trace).evidence())
        .contains("10 kernels", "1,000 times in all");
  }

  @Test
  void aNodeThatIsMissingAndCannotBeMadeIsOneFinding() throws IOException {
    String refused =
        """
        stat("/dev/nvidiactl", 0x7ffc) = -1 ENOENT (No such file or directory)
        mknodat(AT_FDCWD, "/dev/nvidiactl", S_IFCHR|0666, makedev(0xc3, 0xff)) = -1 EACCES (Permission denied)
        """;
    assertThat(findingsOf(refused))
        .singleElement()
        .matches(
            finding ->
                finding.id().equals("device_node") && finding.advice().contains("nvidia-modprobe"))
        .extracting(Finding::evidence)
        .asString()
        .contains("/dev/nvidiactl", "EACCES");
    assertThat(
            findingsOf(
                "newfstatat(AT_FDCWD, \"/dev/kfd\", 0x7ffc, 0) = -1 ENOENT (No such file)\n"))
        .extracting(Finding::id)
        .containsExactly("device_node");

    String working = "open(\"/dev/nvidiactl\", O_RDWR) = 3\nioctl(3, 0xc020462a, 0x7ffc) = 0\n";
    assertThat(findingsOf(working + refused.replace("nvidiactl", "nvidia-modeset"))).isEmpty();
  }

  private static List<Finding> findingsOf(String log) throws IOException {
    Reporter reporter = new Reporter();
    Reading.of(log).replay(reporter);
    return reporter.report().findings();
  }

  /** Also checks that the finding is the same when children come before their parents. */
  private static Finding assertOnly(String id, Integer line, Trace trace) {
    Report parentsFirst = Trace.report(trace);
    Collections.reverse(trace.spans);
    Report childrenFirst = Trace.report(trace);
    for (Report report : new Report[] {parentsFirst, childrenFirst}) {
      assertThat(report.findings()).extracting(Finding::id).containsExactly(id);
      assertThat(report.findings().get(0).site())
          .isEqualTo(
              line == null
                  ? null
                  : new SourceLine("com.example.App.main", "App.java", (long) line));
    }
    return parentsFirst.findings().get(0);
  }

  private static void assertNone(Trace... processes) {
    assertThat(Trace.report(processes).findings()).isEmpty();
  }
}
