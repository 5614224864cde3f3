package io.gpuspan.tools.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** When reading has failed although it gave spans, and when it has not. */
class SkippedInputTest {
  private static final String TABLE =
      "Index,KernelName,BeginNs,EndNs\n0,k,90000003000,90000008000\n";
  private static final String KERNEL = "9000003000:9000008000 0:0 blur:1:70\n";

  @Test
  void mostRecordsLostIsAFailureInEachFormat() throws IOException {
    for (String text :
        List.of(
            TABLE + "1,k,soon,later\n".repeat(2),
            TABLE + "1;k;90000013000;90000018000\n".repeat(2),
            TABLE + "1,k,90000013000,90000018000,5,6\n".repeat(2),
            KERNEL + "9000013000:9000018000 gpu0 blur\n".repeat(2),
            "ioctl(3</dev/kfd>, AMDKFD_IOC_GET_VERSION, 0x1) = 0\n"
                + "pod/a: ioctl(3, X) = 0\n".repeat(2),
            Fixtures.OTLP + ("stdout F " + Fixtures.OTLP).repeat(2),
            Fixtures.OTLP + Fixtures.OTLP.replace("0af76519", "").repeat(4),
            Fixtures.OTLP + Fixtures.OTLP.replace("\"status\":{}", "\"status\":").repeat(2),
            ProfileFixtures.KINETO.replace("\"ts\": 99", "\"ts\": inf"))) {
      Reading log = Reading.of(text);

      assertThat(log.succeeded).as(text).isFalse();
      assertThat(log.allNotes()).as(text).containsPattern("Most of log.* was skipped");
    }
    assertThat(Reading.of(TABLE + "1,k,a,b\n".repeat(2)).allNotes()).contains("2 of 3 records");
  }

  @Test
  void whatIsNotOursOrIsLittleIsNoFailure() throws IOException {
    String output =
        "step 1, loss 0.5\n{\"traceId\":\"ab\",\"spanId\":\"cd\"}\n1,2,3,4,5,6\n".repeat(50);
    String application = Fixtures.OTLP.replace("gpu.layer", "tier");
    for (String text :
        List.of(
            output + KERNEL + output,
            "{\"batches\":12,\"data\":[{\"spans\":3}]}\n" + KERNEL,
            TABLE + output,
            TABLE + "1,k,soon,later\n",
            TABLE + "1,k",
            Fixtures.OTLP + output + application.repeat(9) + "{\"resourceMetrics\":[]}\n".repeat(9),
            ProfileFixtures.KINETO.substring(0, 700))) {
      assertThat(Reading.of(text).succeeded).as(text).isTrue();
    }
    assertThat(Reading.of(KERNEL, application + "{\"resourceSpans\":[\n").succeeded).isTrue();
    assertThat(Reading.of(Fixtures.OTLP, Fixtures.OTLP + "{\"resourceSpans\":[\n").succeeded)
        .isTrue();
  }

  @Test
  void textBeforeADocumentIsNamed() {
    assertThatThrownBy(
            () -> Reading.of("```\n" + Fixtures.OTLP.replace("resourceSpans", "batches")))
        .hasMessageContaining("remove any text before them");
  }

  @Test
  void otherCompressionsAreNamed() {
    assertThatThrownBy(() -> Reading.of(HexFormat.of().parseHex("28b52ffd0458110000780a")))
        .hasMessageContainingAll("compressed with zstd", "zstd -dc");
    assertThatThrownBy(() -> Reading.of(HexFormat.of().parseHex("0000000b28b52ffd0458110000780a")))
        .hasMessageContainingAll("compressed with zstd", "Collector");
    assertThatThrownBy(() -> Reading.of(HexFormat.of().parseHex("fd377a585a000004")))
        .hasMessageContaining("compressed with xz");
  }
}
