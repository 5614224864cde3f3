package io.gpuspan.tools.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.model.Event;
import io.gpuspan.model.Keys;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class RocprofCsvTest {
  private static final String ADD = "void add<float, 2>(float*, int) [clone .kd]";
  private static final String TABLE = Fixtures.V1_TABLE;

  private static final String V3_CALLS =
      """
      "Domain","Function","Process_Id","Thread_Id","Correlation_Id","Start_Timestamp","End_Timestamp"
      "MARKER_CORE_API","step",20,21,9,3000000000,3000009000
      "HIP_RUNTIME_API","hipMemcpyAsync",20,21,1,3000000100,3000000200
      "HIP_RUNTIME_API","hipLaunchKernel",20,21,2,3000000300,3000000400
      """;
  private static final String V3_COPIES =
      """
      "Kind","Direction","Source_Agent_Id","Destination_Agent_Id","Correlation_Id","Start_Timestamp","End_Timestamp"
      "MEMORY_COPY","MEMORY_COPY_HOST_TO_DEVICE","Agent 0","Agent 4",1,3000000500,3000000600
      """;
  private static final String V3_KERNELS =
      """
      "Kind","Agent_Id","Queue_Id","Thread_Id","Dispatch_Id","Kernel_Name","Correlation_Id","Start_Timestamp","End_Timestamp","Grid_Size_X","Grid_Size_Y","Grid_Size_Z"
      "KERNEL_DISPATCH","Agent 4",1,21,1,"k",2,3000000700,3000000900,32,4,1
      """;
  private static final String V3_COUNTERS =
      """
      "Correlation_Id","Dispatch_Id","Agent_Id","Thread_Id","Grid_Size","Kernel_Name","Counter_Name","Counter_Value","Start_Timestamp","End_Timestamp"
      2,1,4,21,128,"k","SQ_WAVES",2.000000,3000000700,3000000900
      2,1,4,21,128,"k","SQ_WAVES",3.000000,3000000700,3000000900
      2,1,4,21,128,"k","Busy",0.25,3000000700,3000000900
      """;

  @Test
  void aRowBecomesADispatchWithItsCounters() throws IOException {
    Reading log = Reading.of(TABLE);

    assertThat(log.events).extracting(Event::durationNs).containsExactly(500L, 200L);
    assertThat(log.attributes(ADD))
        .containsEntry("gpu.queue.wait_ns", 100L)
        .containsEntry("gpu.queue.complete_ns", 50L)
        .containsEntry("gpu.kernel.grid_size", List.of(65536L))
        .containsEntry("gpu.kernel.lds_bytes", 512L)
        .containsEntry("gpu.queue.id", 3L)
        .containsEntry("gpu.counter.SQ_WAVES", 1024L)
        .containsEntry("gpu.counter.VALUBusy", 12.5);
    assertThat(log.attributes(ADD).keySet()).filteredOn(key -> key.contains("counter")).hasSize(2);
  }

  static final List<String> RESAVED =
      List.of(
          TABLE.replace('\n', ' ').strip(),
          TABLE.replace("\"", ""),
          TABLE.replaceAll(",(?! )", ";").replace("12.5", "12,5").replace("3.25", "3,25"),
          TABLE.replaceAll(",(?! )", "\t"),
          TABLE.replaceAll(",(?! )", ", "),
          "Run of Tuesday,,\n\n" + TABLE.replace("\n", ",,\n") + ",,,,\n",
          TABLE.replace("65536", "\"65,536\"").replace(",1,3,", ",1.0,3.0,"),
          TABLE.replace("6000000100", "6.0000001E+09"));

  @ParameterizedTest
  @FieldSource("RESAVED")
  void readsTheTableAsPeopleResaveIt(String text) throws IOException {
    assertThat(Reading.of(text).events).isEqualTo(Reading.of(TABLE).events);
  }

  @Test
  void aLoneMarkIsSettledByItsRowOrElseShown() throws IOException {
    Reading log =
        Reading.of(
            """
            Index;KernelName;SQ_WAVES;SQ_CYCLES;Busy
            0;points;503.201;4.025.616;22,5
            1;commas;503,201;4,025,616;22.5
            2;unsure;503.201;7;22
            """);

    assertThat(log.attributes("points")).containsEntry("gpu.counter.SQ_WAVES", 503_201L);
    assertThat(log.attributes("commas")).containsEntry("gpu.counter.SQ_WAVES", 503_201L);
    assertThat(log.allNotes()).contains("thousands: 1 (first on line 4: 503.201 read as 503.201)");
  }

  @Test
  void roundedTimesGiveNoDuration() throws IOException {
    Reading log =
        Reading.of("Kernel_Name,Start_Timestamp,End_Timestamp\nk,8.1097E+14,8.1098E+14\n");

    assertThat(log.one("k").durationNs()).isZero();
    assertThat(log.values(Keys.UNTIMED)).containsExactly(true);
    assertThat(log.allNotes()).contains("spreadsheet has rounded");
  }

  @Test
  void aBadCellLosesItsRowAndIsShown() throws IOException {
    Reading log = Reading.of(TABLE.replace("6000000100", "#REF!"));

    assertThat(log.names()).containsExactly("scale.kd");
    assertThat(log.allNotes()).contains("first on line 2: #REF!");
  }

  @Test
  void theTablesOfOneRunJoin() throws IOException {
    String totals = "\"Name\",\"Calls\",\"TotalDurationNs\"\n\"k\",1,200\n";
    Reading log = Reading.of(V3_KERNELS, V3_COUNTERS, totals, V3_COPIES, V3_CALLS);

    assertThat(log.events)
        .hasSize(5)
        .extracting(Event::traceId)
        .containsOnly(log.one("k").traceId());
    assertThat(log.one("k").parent()).isEqualTo(log.one("hipLaunchKernel").id());
    assertThat(log.one("copy host→device").parent()).isEqualTo(log.one("hipMemcpyAsync").id());
    assertThat(log.one("hipLaunchKernel").parent()).isEqualTo(log.one("step").id());
    assertThat(log.attributes("k"))
        .containsEntry("gpu.api", "hip")
        .containsEntry("gpu.device.name", "GPU 4")
        .containsEntry("gpu.kernel.grid_size", List.of(32L, 4L, 1L))
        .containsEntry("gpu.counter.SQ_WAVES", 5L)
        .containsEntry("gpu.counter.Busy", 0.25);
  }

  @Test
  void countersWithoutTimesJoinTheirDispatchOrStandAlone() throws IOException {
    String untimed = V3_COUNTERS.replaceAll(",[^,]*,[^,]*\n", "\n");

    assertThat(Reading.of(V3_KERNELS, untimed).attributes("k"))
        .containsEntry("gpu.counter.Busy", 0.25)
        .doesNotContainKey("gpuspan.untimed");
    assertThat(Reading.of(untimed).attributes("k"))
        .containsEntry("gpu.counter.SQ_WAVES", 5L)
        .containsEntry("gpuspan.untimed", true);
  }

  @Test
  void anIdThatTwoProcessesUsedJoinsOnlyWhereTheThreadDecides() throws IOException {
    Reading log =
        Reading.of(V3_CALLS, V3_CALLS.replace(",20,21,", ",30,31,"), V3_COPIES, V3_KERNELS);

    assertThat(log.one("copy host→device").parent()).isZero();
    assertThat(log.one("k").parent()).isEqualTo(log.named("hipLaunchKernel").get(0).id());
  }

  @Test
  void timesThatWereAveragedAreRoundedButSecondsAreNotTakenForThem() throws IOException {
    Reading log =
        Reading.of(
            """
            Dispatch_ID,Kernel_Name,Start_Timestamp,End_Timestamp
            0,a,52000000001000.25,52000000009000.75
            1,b,5.2000000020000234e+13,52000000027000.234
            2,c,1700000000.25,1700000001.5
            """);

    assertThat(log.events).extracting(Event::durationNs).containsExactly(8001L, 7000L);
  }
}
