package io.gpuspan.e2e.report;

import static io.gpuspan.e2e.report.TimelineSpan.kernel;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.ReportJson;
import io.gpuspan.e2e.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Folded stacks and pprof, of a run that has spans for only some of its work. */
class FlameFormatsIT {
  private static final String APP = LongRuns.class.getName();

  private static Result run;
  private static long deviceNs;

  @BeforeAll
  static void runTheRequests() {
    Jvm jvm = Jvm.app(Jdk.JDK17, LongRuns.class, "flood").withOpenTelemetry();
    run = jvm.env("POCL_DEVICES", "basic").run().assertSuccess();
    deviceNs = ReportJson.of(run.spansFile()).rows("kernels").get(0).get("total_ns").getAsLong();
  }

  private static Result convert(Path input, String format) {
    return Jvm.command(Jdk.JDK17, "convert", input, "--to", format, "-o", "out").run();
  }

  private static Path converted(Path input, String format) {
    return convert(input, format).assertSuccess().folder().resolve("out");
  }

  private static String pprof(Path file, String view) {
    Path program = Folders.installed("pprof").resolve("pprof");
    Result result = Child.run(program, view, "-lines", "-unit=ns", file).assertSuccess();
    assertThat(result.stderr()).isEmpty();
    return result.stdout();
  }

  @Test
  void foldedStacksEndInTheKernelAndAddUpToTheReportsTotal() throws IOException {
    assertThat(Files.readString(converted(run.spansFile(), "folded")))
        .hasLineCount(1)
        .startsWith(APP + ".main;" + APP + ".flood;")
        .endsWith(";" + APP + ".run;tick " + deviceNs + "\n");
  }

  @Test
  void googlesPprofShowsTheTimeTheLinesAndTheRequests() {
    Path file = converted(run.spansFile(), "pprof");
    assertThat(pprof(file, "-top"))
        .contains("Type: device_time", "100% of " + deviceNs + "ns total")
        .containsPattern("(?m)^ *" + deviceNs + "ns .* tick$")
        .containsPattern(APP + ".run LongRuns.java:\\d+");
    assertThat(pprof(file, "-tags")).contains("request: Total", "GET /");
  }

  @Test
  void pprofKeepsKernelsApartThatDifferOnlyInTheirTemplateArguments() throws IOException {
    List<String> names = List.of("void add<float>(int)", "void add<größe>(int)");
    Path file =
        Files.writeString(
            Folders.fresh("templates").resolve("trace"),
            kernel(1, names.get(0), 0, 10) + "\n" + kernel(2, names.get(1), 10, 40) + "\n");
    assertThat(pprof(converted(file, "pprof"), "-top")).contains(names).contains("40000ns total");
  }

  @ParameterizedTest
  @ValueSource(strings = {"folded", "pprof"})
  void aSampleWithoutItsProfileIsRefused(String format) throws IOException {
    Path file = Folders.fresh("spans-alone").resolve("spans.jsonl");
    List<String> lines = Files.readAllLines(run.spansFile());
    Files.write(file, lines.stream().filter(line -> line.startsWith("{\"resourceSpans")).toList());
    Result result = convert(file, format).assertExit(1);
    assertThat(result.stderr()).contains("the spans are only a sample", "has no profile");
    assertThat(result.folder().resolve("out")).doesNotExist();
  }
}
