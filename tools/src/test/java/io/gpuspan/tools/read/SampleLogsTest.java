package io.gpuspan.tools.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.gpuspan.model.Event;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/**
 * Real logs, which are not the project's to distribute. The property or variable {@code
 * GPUSPAN_SAMPLE_LOGS} names their folder; without it the test is reported as skipped.
 */
class SampleLogsTest {
  private record Sample(String file, int api, int device, int driver, Consumer<Reading> more) {
    Sample(String file, int api, int device, int driver) {
      this(file, api, device, driver, log -> {});
    }
  }

  private static final List<Sample> SAMPLES =
      List.of(
          new Sample("roctracer-kfd.txt", 0, 0, 2634, SampleLogsTest::kfd),
          new Sample("roctracer-hip-flush.txt", 3, 300, 0, SampleLogsTest::hundredRounds),
          new Sample("rocprofv2-hip-records.txt", 10, 0, 0, SampleLogsTest::helloWorld),
          new Sample("rocprof-counters.csv", 0, 167, 0, SampleLogsTest::counters),
          new Sample(
              "rocprof-compute-fractional.csv",
              0,
              3,
              0,
              log ->
                  assertThat(log.events)
                      .extracting(Event::durationNs)
                      .containsExactly(8000L, 7000L, 5000L)),
          new Sample("strace-clinfo-nvidia.txt", 0, 0, 1212, SampleLogsTest::clinfo),
          new Sample("public/roctracer_hip_flush.txt", 505, 300, 0, SampleLogsTest::joined),
          new Sample("public/roctracer_hsa_asynccopy_2020.txt", 4112, 1, 0),
          new Sample("public/roctracer_roctx.txt", 0, 0, 0, ranges(6)),
          new Sample("public/rocprofv2_record_brackets.txt", 10, 0, 0, SampleLogsTest::helloWorld),
          new Sample("public/rocprofv2_record_hsa_badbegin.txt", 39, 5, 0, SampleLogsTest::joined),
          new Sample("public/rocprofv2_norecord_roctx.txt", 0, 0, 0, ranges(50)),
          new Sample("public/rocprofv1_counters_vgpr_fbar.csv", 0, 167, 0),
          new Sample("public/rocprofv2_counters_scinotation.csv", 0, 3, 0),
          new Sample("public/rocprofv3_2024_kernel_trace.csv", 0, 7, 0),
          new Sample("public/rocprofv3_2024_counter_collection.csv", 0, 7, 0),
          new Sample("public/rocprofv3_2025_memory_copy_trace.csv", 0, 4, 0),
          new Sample(
              "public/nsys_before.sqlite",
              7466,
              4010 + 1020 + 269,
              0,
              kernelNs(270_875_926, 264_324_724)),
          new Sample(
              "public/nsys_after.sqlite",
              6682,
              3587 + 904 + 242,
              0,
              kernelNs(237_473_368, 251_362_038)),
          new Sample(
              "public/kineto_h100_bert.json.gz",
              132,
              61,
              0,
              kernelNs(307_197).andThen(SampleLogsTest::joined)),
          new Sample(
              "public/kineto_mi300_bert.json.gz",
              161,
              61,
              0,
              kernelNs(388_344).andThen(SampleLogsTest::joined)),
          new Sample("public/rocprofv3_results.json.gz", 0, 43_915, 0, kernelNs(4_441_741_378L)));

  private static String folder() {
    String folder = System.getProperty("GPUSPAN_SAMPLE_LOGS", System.getenv("GPUSPAN_SAMPLE_LOGS"));
    assumeTrue(folder != null, "GPUSPAN_SAMPLE_LOGS names no folder of real logs");
    return folder;
  }

  @TestFactory
  Stream<DynamicTest> eachGivesItsKnownResult() {
    String folder = folder();
    return SAMPLES.stream().map(sample -> dynamicTest(sample.file(), () -> check(folder, sample)));
  }

  @Test
  void nsightNamesItsDevice() throws IOException {
    Path file = Path.of(folder(), "public/nsys_2023_device_name.sqlite");

    assertThat(Reading.of(Logs.of(file)).layer(Layer.DEVICE))
        .extracting(work -> work.attributes().get(Keys.DEVICE_NAME))
        .containsOnly("Tesla V100-SXM2-16GB");
  }

  private static void check(String folder, Sample sample) throws IOException {
    Reading log = Reading.of(Logs.of(Path.of(folder, sample.file())));

    assertThat(
            Stream.of(Layer.API, Layer.DEVICE, Layer.DRIVER).map(layer -> log.layer(layer).size()))
        .containsExactly(sample.api(), sample.device(), sample.driver());
    Set<Long> ids = log.events.stream().map(Event::id).collect(Collectors.toSet());
    assertThat(log.events)
        .hasSameSizeAs(ids)
        .allMatch(event -> event.parent() == 0 || ids.contains(event.parent()))
        .allMatch(event -> event.durationNs() >= 0 && event.durationNs() < 1_000_000_000);
    assertThat(log.allNotes()).doesNotContain("damaged", "cut-off");
    assertThat(log.succeeded).isTrue();
    sample.more().accept(log);
  }

  private static void kfd(Reading log) {
    assertThat(Set.copyOf(log.values(Keys.OS_THREAD_ID))).hasSize(3);
    assertThat(log.named("hsaKmtCreateEvent")).hasSize(1033);
    assertThat(log.named("hsaKmtRegisterMemoryWithFlags"))
        .hasSize(201)
        .allMatch(call -> Boolean.TRUE.equals(call.attributes().get(Keys.MEMORY_PINNED)));
  }

  private static void hundredRounds(Reading log) {
    assertThat(log.events).filteredOn(event -> event.is(Operation.LAUNCH)).hasSize(100);
    assertThat(log.named("copy host→device")).hasSize(100);
    assertThat(log.named("copy device→host")).hasSize(100);
  }

  private static void helloWorld(Reading log) {
    assertThat(log.attributes("hipLaunchKernel"))
        .containsEntry("gpu.correlation_id", 7L)
        .containsEntry("gpu.kernel.name", "helloworld(char*, char*)");
  }

  private static void counters(Reading log) {
    assertThat(log.events.stream().mapToLong(Event::durationNs).sum()).isEqualTo(67_026_578);
    for (Event event : log.events) {
      assertThat(Reading.attributes(event).keySet())
          .filteredOn(key -> key.startsWith(Keys.COUNTER_PREFIX))
          .hasSize(3);
    }
  }

  private static void clinfo(Reading log) {
    assertThat(log.values(Keys.DEVICE_NODE))
        .filteredOn(node -> node.startsWith("/dev/nvidia"))
        .hasSize(1209);
    assertThat(log.events)
        .filteredOn(event -> "EACCES".equals(event.failure()))
        .extracting(event -> event.attributes().get(Keys.DEVICE_NODE))
        .containsExactly("/dev/dri/renderD128", "/dev/dri/card0", "/dev/dri/card1");
  }

  private static void joined(Reading log) {
    assertThat(log.layer(Layer.DEVICE)).allMatch(work -> work.parent() != 0);
  }

  private static Consumer<Reading> kernelNs(long... ofEachDevice) {
    return log ->
        assertThat(
                log.layer(Layer.DEVICE).stream()
                    .filter(work -> work.is(Operation.LAUNCH))
                    .collect(
                        Collectors.groupingBy(
                            work -> work.attributes().get(Keys.DEVICE_INDEX),
                            TreeMap::new,
                            Collectors.summingLong(Event::durationNs)))
                    .values())
            .containsExactlyElementsOf(LongStream.of(ofEachDevice).boxed().toList());
  }

  private static Consumer<Reading> ranges(int count) {
    return log -> assertThat(log.layer(Layer.RANGE)).hasSize(count);
  }
}
