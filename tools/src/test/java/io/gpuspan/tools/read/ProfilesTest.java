package io.gpuspan.tools.read;

import static io.gpuspan.tools.read.ProfileFixtures.KINETO;
import static io.gpuspan.tools.read.ProfileFixtures.NSYS;
import static io.gpuspan.tools.read.ProfileFixtures.ROCPROF_JSON;
import static io.gpuspan.tools.read.ProfileFixtures.database;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.DeviceIdentity;
import io.gpuspan.model.Event;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.tools.report.Reporter;
import io.gpuspan.tools.report.TextReport;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProfilesTest {
  private static final long DATE = 1_750_000_000_000_000_000L;

  /** Everything but the ids, which follow from the input's bytes. */
  private static List<String> described(Reading log) {
    Map<Long, String> names = new HashMap<>();
    log.events.forEach(event -> names.put(event.id(), event.name()));
    return log.events.stream()
        .map(
            e ->
                "%s<%s %d+%d %s"
                    .formatted(
                        e.name(),
                        names.get(e.parent()),
                        e.startNs(),
                        e.durationNs(),
                        new TreeMap<>(Reading.attributes(e))))
        .toList();
  }

  private static byte[] gzipped(byte[] plain) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
      out.write(plain);
    }
    return bytes.toByteArray();
  }

  @Test
  void readsKinetoWhoseDateAndDevicesComeLast() throws IOException {
    Reading log = Reading.of(KINETO);

    assertThat(log.names())
        .containsExactly("aten::mm", "cudaGraphLaunch", "gemm", "copy device→host");
    assertThat(log.one("gemm"))
        .extracting(Event::startNs, Event::durationNs)
        .containsExactly(DATE + 120_500, 3136L);
    assertThat(log.attributes("gemm"))
        .containsEntry("gpu.device.name", "Large")
        .containsEntry("gpu.queue.id", 20L)
        .containsEntry("gpu.kernel.grid_size", List.of(128L, 2L, 1L));
    assertThat(log.layer(Layer.DEVICE))
        .allMatch(work -> work.parent() == log.one("cudaGraphLaunch").id());
    assertThat(log.one("cudaGraphLaunch").parent()).isEqualTo(log.one("aten::mm").id());
    assertThat(log.resourceOf(log.one("gemm")).get(Keys.PROCESS_ID)).isEqualTo(7);
    assertThat(log.notes)
        .singleElement()
        .asString()
        .endsWith("Python frames skipped: 1 (first on line 5)");
  }

  @Test
  void readsNsightSystemsExport() throws IOException, SQLException {
    Reading log = Reading.of(database(NSYS));

    Event kernel = log.one("gemm(float *)");
    assertThat(kernel)
        .extracting(Event::startNs, Event::durationNs, Event::parent)
        .containsExactly(DATE + 250, 500L, log.one("cudaLaunchKernel").id());
    assertThat(DeviceIdentity.of(kernel.attributes()))
        .isEqualTo(new DeviceIdentity("Large", 0L, "GPU-bb", "0000:3b:00.0"));
    assertThat(kernel.attributes().get(Keys.GRID_SIZE)).containsExactly(128L, 2L, 1L);
    assertThat(log.one("cudaLaunchKernel").parent()).isEqualTo(log.one("aten::mm").id());
    assertThat(log.one("cudaMalloc").failure()).isEqualTo("cudaErrorMemoryAllocation");
    assertThat(log.one("cudaEventQuery").failure()).isNull();
    assertThat(log.layer(Layer.RANGE))
        .extracting(Event::name, Event::durationNs)
        .containsExactly(tuple("aten::mm", 900L), tuple("mark", 0L));
    assertThat(log.attributes("copy device→device"))
        .containsEntry("gpu.copy.bytes", 5_000_000_000L)
        .containsEntry("gpu.device.name", "Large");
    assertThat(log.resourceOf(log.one("copy device→device")).get(Keys.PROCESS_ID)).isEqualTo(9);
    assertThat(log.one("CUDA graph 2").parent()).isEqualTo(log.one("cudaGraphLaunch").id());
    assertThat(log.allNotes()).contains("--cuda-graph-trace=node");
  }

  @Test
  void rocprofv3sJsonAndBothSchemasOfItsDatabaseGiveTheSameSpans()
      throws IOException, SQLException {
    Reading log = Reading.of(ROCPROF_JSON);

    Event kernel = log.one("gemm(float*, int)");
    assertThat(kernel)
        .extracting(Event::startNs, Event::durationNs, Event::parent)
        .containsExactly(Reading.START_NS + 400, 500L, log.one("hipLaunchKernel").id());
    assertThat(Reading.attributes(kernel))
        .containsEntry("gpu.device.name", "Instinct")
        .containsEntry("gpu.device.index", 1L)
        .containsEntry("gpu.kernel.vgpr_count", 8L)
        .containsEntry("gpu.kernel.grid_size", List.of(128L, 2L, 1L))
        .containsEntry("gpu.counter.SQ_WAVES", 5L);
    assertThat(log.one("copy host→device").parent()).isEqualTo(log.one("hipMemcpy").id());
    assertThat(log.attributes("hipMemcpy")).containsEntry("gpu.copy.bytes", 64L);
    assertThat(log.one("hipMemcpy").parent()).isEqualTo(log.one("step").id());
    assertThat(log.attributes("MEMORY_ALLOCATION_ALLOCATE"))
        .containsEntry("gpu.memory.bytes", 4096L);
    assertThat(log.notes).isEmpty();

    assertThat(described(Reading.of(database(ProfileFixtures.ROCPD_3)))).isEqualTo(described(log));
    assertThat(described(Reading.of(database(ProfileFixtures.ROCPD_4)))).isEqualTo(described(log));
  }

  @Test
  void marksAreReadFromBothSchemasOfRocprofv3sDatabase() throws IOException, SQLException {
    String samples =
        """
        ;INSERT INTO rocpd_event_a1 VALUES (17, 2, 5, 0, '{"message":"ready"}');
        CREATE TABLE rocpd_sample_a1 (track_id, %s, event_id);
        INSERT INTO rocpd_sample_a1 VALUES (1, 5500, 17), (1, 5600, 14)
        """;
    String track = ";CREATE TABLE rocpd_track_a1 AS SELECT 1 id, 1 pid, 2 tid";
    for (String script :
        List.of(
            ProfileFixtures.ROCPD_3 + track + samples.formatted("timestamp"),
            ProfileFixtures.ROCPD_4 + samples.formatted("timestamp_id"))) {
      Reading log = Reading.of(database(script));
      assertThat(log.one("ready"))
          .extracting(Event::startNs, Event::durationNs, Event::parent)
          .containsExactly(Reading.START_NS + 500, 0L, log.one("step").id());
      assertThat(described(log)).hasSize(described(Reading.of(ROCPROF_JSON)).size() + 1);
      assertThat(log.notes).isEmpty();
    }
  }

  @Test
  void aProfileMayBeGzippedOrSavedOnWindows() throws IOException, SQLException {
    assertThat(described(Reading.of(gzipped(database(NSYS)))))
        .isEqualTo(described(Reading.of(database(NSYS))));
    for (String json : List.of(KINETO, ROCPROF_JSON)) {
      String windows = "\uFEFF" + json.replace("\n", "\r\n");
      for (byte[] saved :
          List.of(
              gzipped(json.getBytes(UTF_8)),
              windows.getBytes(UTF_8),
              windows.getBytes(StandardCharsets.UTF_16LE))) {
        assertThat(described(Reading.of(saved))).isEqualTo(described(Reading.of(json)));
      }
    }
  }

  @Test
  void kinetosNumbersMayHaveBeenQuoted() throws IOException {
    String quoted = KINETO.replaceAll("(?<=[ \\[])([\\d.]+)(?=[,}\\]\n])", "\"$1\"");
    assertThat(quoted).contains("\"3.136\"", "[\"4\", \"2\", \"1\"]", "\"1750000000000000000\"");
    assertThat(described(Reading.of(quoted))).isEqualTo(described(Reading.of(KINETO)));
  }

  @Test
  void wholeNumbersMayHaveBeenQuotedOrGivenAFraction() throws IOException {
    for (String form : List.of(":\"$1\"$2", ":$1.0$2")) {
      String rewritten = ROCPROF_JSON.replaceAll(":(\\d+)([,}])", form);
      assertThat(described(Reading.of(rewritten))).isEqualTo(described(Reading.of(ROCPROF_JSON)));
    }
  }

  @Test
  void cutOffJsonKeepsItsWholeRecords() throws IOException {
    Reading log = Reading.of(KINETO.substring(0, KINETO.indexOf("Memcpy DtoH")));
    assertThat(log.names()).containsExactly("aten::mm", "cudaGraphLaunch", "gemm");
    assertThat(log.allNotes()).contains("cut off or damaged at line 10");
  }

  @Test
  void twoProfilesWithTheSameIdsStayApart() throws IOException {
    Reading log =
        Reading.of(
            KINETO,
            KINETO
                .replace("gemm", "other")
                .replace("3.136", "3.2")
                .replace("cudaGraphLaunch", "cudaLaunchKernel"));
    assertThat(log.one("gemm").parent()).isEqualTo(log.one("cudaGraphLaunch").id());
    assertThat(log.one("other").parent()).isEqualTo(log.one("cudaLaunchKernel").id());
    assertThat(log.resourceOf(log.one("gemm"))).isNotEqualTo(log.resourceOf(log.one("other")));
  }

  @Test
  void refusesOtherDatabasesAndDamagedOnesByName() throws IOException, SQLException {
    assertThatThrownBy(() -> Reading.of(database("CREATE TABLE orders (id)")))
        .hasMessageContaining("neither Nsight Systems");
    byte[] whole = database(NSYS);
    assertThatThrownBy(() -> Reading.of(Arrays.copyOf(whole, whole.length / 2)))
        .hasMessageContaining("cut off or damaged");
    assertThatThrownBy(
            () ->
                Reading.of("{\"rocprofiler-sdk-tool\":[{\"buffer_records\":{\"hip_api\":[{}]}}]}"))
        .hasMessageContaining("before the names");
  }

  @Test
  void aDatabaseIsLeftAsItWasWhateverItsName(@TempDir Path folder)
      throws IOException, SQLException {
    byte[] bytes = database(NSYS);
    Path file = Files.write(folder.resolve("run #1 100%?mode=rw.sqlite"), bytes);
    assertThat(Reading.of(Logs.of(file)).layer(Layer.DEVICE)).hasSize(3);
    assertThat(file).hasBinaryContent(bytes);
    assertThat(folder.toFile().list()).hasSize(1);
  }

  @Test
  void oneRunInTwoFormatsIsRefused() throws IOException, SQLException {
    byte[] database = database(ProfileFixtures.ROCPD_3);
    assertThatThrownBy(() -> Reading.of(ROCPROF_JSON.getBytes(UTF_8), database))
        .hasMessageContaining("hold the same kernels");
    assertThatThrownBy(
            () ->
                Reading.of(
                    "Kernel_Name,Start_Timestamp,End_Timestamp\ngemm,5400,5900\n", ROCPROF_JSON))
        .hasMessageContaining("hold the same kernels");
  }

  @Test
  void rocprofv3sJsonGivesFailuresAndStreams() throws IOException {
    Reading log =
        Reading.of(
            ROCPROF_JSON
                .replace(
                    "\"end_timestamp\":5350",
                    "\"end_timestamp\":5350,\"retval\":{\"uint64_t_retval\":18446744069414584322}")
                .replace("\"bytes\":64", "\"bytes\":64,\"stream_id\":{\"handle\":26}"));
    assertThat(log.one("hipLaunchKernel").failure()).isEqualTo("hipErrorOutOfMemory");
    assertThat(log.attributes("copy host→device")).containsEntry("gpu.stream.id", "0x1a");
  }

  @Test
  void countersWithoutTimesStayInTheirProfile() throws IOException {
    String untimed =
        ROCPROF_JSON.replaceAll("(?s),\n\"buffer_records\":\\{.*", "}]}").replace("_timestamp", "");
    assertThat(
            Reading.of(untimed, untimed.replace("3.0", "9.0"))
                .values(AttributeKey.longKey("gpu.counter.SQ_WAVES")))
        .containsExactly(5L, 11L);
  }

  @Test
  void kinetosGridOnRocmIsInTheUnitOfItsCall() throws IOException {
    String launch =
        KINETO.replace(
            "{\"correlation\": 3}",
            "{\"correlation\": 3, \"grid\": [64, 1, 1], \"block\": [32, 1, 1]}");
    assertThat(
            Reading.of(launch.replace("cudaGraphLaunch", "hipExtModuleLaunchKernel"))
                .one("gemm")
                .attributes()
                .get(Keys.GRID_SIZE))
        .containsExactly(64L, 1L, 1L);
    assertThat(
            Reading.of(launch.replace("cudaGraphLaunch", "hipLaunchKernel"))
                .one("gemm")
                .attributes()
                .get(Keys.GRID_SIZE))
        .containsExactly(2048L, 1L, 1L);
  }

  @Test
  void aKernelWithoutItsCallIsStillOfTheProfilesProcess() throws IOException {
    String early =
        "{\"ph\": \"X\", \"cat\": \"kernel\", \"name\": \"early\", \"pid\": 0, \"ts\": 90, \"dur\": 1},";
    Reading log = Reading.of(KINETO.replace("\"traceEvents\": [", "\"traceEvents\": [" + early));
    assertThat(log.resourceOf(log.one("early"))).isEqualTo(log.resourceOf(log.one("gemm")));
  }

  @Test
  void aRangeThatOutgrowsItsTraceKeepsItsKernelsInTheReport() throws IOException {
    StringBuilder log = new StringBuilder("1000 7:7 1:0:\"forward\"\n");
    for (int i = 1; i <= 3000; i++) {
      log.append(
          "%1$d1000:%1$d2000 7:7 hipLaunchKernel() :%1$d\n%1$d3000:%1$d4000 0:0 k:%1$d:7\n"
              .formatted(i));
    }
    Reporter reporter = new Reporter();
    Reading.of(log + "99999999 7:7 2:0:\"\"\n").replay(reporter);
    assertThat(TextReport.of(reporter.report(), 5)).containsPattern("forward .* 3,000 +3.00 ms");
  }

  @Test
  void nsightsDevicesAreNamedWithoutATableOfProcesses() throws IOException, SQLException {
    String unmapped = NSYS + ";\nDROP TABLE TARGET_INFO_CUDA_DEVICE;\n";
    Reading one = Reading.of(database(unmapped + "DELETE FROM TARGET_INFO_GPU WHERE id = 0"));
    Reading two =
        Reading.of(
            database(
                unmapped
                    + "ALTER TABLE TARGET_INFO_GPU ADD cuDevice;\n"
                    + "UPDATE TARGET_INFO_GPU SET cuDevice = 1 - id"));

    assertThat(DeviceIdentity.of(one.one("gemm(float *)").attributes()))
        .isEqualTo(new DeviceIdentity("Large", 0L, "GPU-bb", "0000:3b:00.0"));
    assertThat(DeviceIdentity.of(two.one("gemm(float *)").attributes()))
        .isEqualTo(new DeviceIdentity("Large", 0L, null, null));
  }

  @Test
  void nsightsMigrationsAreMarked() throws IOException, SQLException {
    Reading log =
        Reading.of(
            database(
                NSYS
                    + ";\nALTER TABLE CUPTI_ACTIVITY_KIND_MEMCPY ADD migrationCause;\n"
                    + "INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (860, 870, 0, 0, 7 << 24, 4096, 11, 2)"));

    assertThat(log.attributes("migration host→device"))
        .containsEntry("gpu.copy.migration", "coherence")
        .containsEntry("gpu.copy.direction", "host_to_device");
    assertThat(log.attributes("copy device→device")).doesNotContainKey("gpu.copy.migration");
    Reporter reporter = new Reporter();
    log.replay(reporter);
    assertThat(TextReport.of(reporter.report(), 15))
        .contains("host_to_device (unified memory migration)");
  }
}
