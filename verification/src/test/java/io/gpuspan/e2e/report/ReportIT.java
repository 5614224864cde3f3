package io.gpuspan.e2e.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.gpuspan.demo.Fallback;
import io.gpuspan.demo.Transpose;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs real programs under the agent, and the report command on what it wrote. */
class ReportIT {
  @ParameterizedTest
  @CsvSource({
    "copy, copies_dominate, CL.clEnqueue",
    "rebuild, repeated_build, CL.clBuildProgram",
    "specialise, repeated_build, -D WIDTH",
    "spike, kernel_outlier, CL.clEnqueueNDRangeKernel",
    "allocate, repeated_allocation, cl_mem scratch",
    "dribble, tiny_launches, CL.clEnqueueNDRangeKernel",
    "collect, gc_idle, CL.clEnqueueNDRangeKernel",
  })
  void findsEachHabitAndItsLine(String habit, String id, String code) throws IOException {
    JsonObject report = json(program(habit).run().assertSuccess().spansFile());
    List<JsonObject> found =
        rows(report, "findings").stream()
            .filter(f -> f.get("id").getAsString().equals(id))
            .toList();
    assertThat(found).as("%s", report).hasSize(1);
    assertThat(found.get(0).get("advice").getAsString()).doesNotContain("Aparapi");
    JsonObject site = found.get(0).getAsJsonObject("site");
    assertThat(site.get("file").getAsString()).endsWith("Habits.java");
    Path source = Path.of("src/test/java/io/gpuspan/e2e/report/Habits.java");
    assertThat(Files.readAllLines(source).get(site.get("line").getAsInt() - 1)).contains(code);
  }

  @Test
  void aHealthyRunHasTrueFiguresAndNoFindings() {
    Result run = program("healthy").run().assertSuccess();
    JsonObject report = json(run.spansFile());
    assertThat(rows(report, "findings")).isEmpty();
    assertThat(report.get("sampled").getAsBoolean()).isFalse();
    assertThat(rows(report, "kernels")).hasSize(1);
    JsonObject kernel = rows(report, "kernels").get(0);
    assertThat(kernel.get("count").getAsInt()).isEqualTo(20);
    assertThat(kernel.get("bytes").getAsInt()).isEqualTo(2 * 4096);
    assertThat(kernel.get("total_ns").getAsLong())
        .isEqualTo(
            run.spans().layer("device").operation("launch").stream()
                .mapToLong(Span::duration)
                .sum());
    assertThat(rows(report, "devices").get(0).get("busy_share").getAsDouble()).isBetween(0.0, 1.0);
  }

  @Test
  void saysWhenTheInputWasSampled() {
    Result run = program("allocate").option("sample", "ratio:0.5").run().assertSuccess();
    String text = text(run.spansFile());
    assertThat(text).contains("was sampled with sample=ratio:0.5").doesNotContain("first to last");
  }

  @Test
  void tellsAFallbackFromAKernelThatRanOnTheDevice() {
    Path fellBack = Jvm.app(Jdk.JDK17, Fallback.class).run().assertSuccess().spansFile();
    Path ran = Jvm.app(Jdk.JDK17, Transpose.class, 64).run().assertSuccess().spansFile();
    assertThat(text(fellBack, ran))
        .containsOnlyOnce("Aparapi fell back to Java threads")
        .contains(
            "CountDigits ran off the OpenCL device once", "(Fallback.java:", "TransposeKernel");
  }

  @Test
  void findsPinningInARoctracerLog() throws IOException {
    String round =
        """
        %1$d000:%1$d100 7:7 hsaKmtRegisterMemoryWithFlags(0x7f0000000000, <uint64_t 0x400000>, ) = 0
        %1$d200:%1$d300 7:7 hsaKmtDeregisterMemory(0x7f0000000000) = 0""";
    Path log = Folders.fresh("kfd").resolve("kfd.txt");
    Files.write(log, IntStream.range(0, 12).mapToObj(i -> round.formatted(5_000_000 + i)).toList());
    assertThat(text(log)).contains("pinned again on every copy", "12 times (48.0 MiB");
  }

  @Test
  void findsADeniedNodeInAnUntimedStraceLog() throws IOException {
    Path log = Folders.fresh("strace").resolve("strace.txt");
    Files.writeString(
        log,
        """
        openat(AT_FDCWD, "/dev/dri/renderD128", O_RDWR) = -1 EACCES (Permission denied)
        openat(AT_FDCWD, "/dev/dri/renderD129", O_RDWR) = -1 ENOENT (No such file or directory)
        """);
    assertThat(text(log))
        .contains("untimed", "Opening /dev/dri/renderD128 failed with EACCES")
        .doesNotContain("p50");
  }

  @Test
  void refusesATopOfZero() {
    Result result = Jvm.command(Jdk.JDK17, "report", "--top", 0, "x").run().assertExit(2);
    assertThat(result.stderr()).contains("--top", "not a number from 1");
  }

  private static Jvm program(String habit) {
    // With this much room there is no collection unless the program asks for one.
    return Jvm.app(Jdk.JDK17, Habits.class, habit).flags("-Xmn512m");
  }

  private static String text(Path... files) {
    Object[] words = Stream.concat(Stream.of("report"), Stream.of(files)).toArray();
    return Jvm.command(Jdk.JDK17, words).run().assertSuccess().stdout();
  }

  private static JsonObject json(Path file) {
    Result result = Jvm.command(Jdk.JDK17, "report", "--json", file).run().assertSuccess();
    return JsonParser.parseString(result.stdout()).getAsJsonObject();
  }

  private static List<JsonObject> rows(JsonObject report, String table) {
    return report.getAsJsonArray(table).asList().stream()
        .map(JsonElement::getAsJsonObject)
        .toList();
  }
}
