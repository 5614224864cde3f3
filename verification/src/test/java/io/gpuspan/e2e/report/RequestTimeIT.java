package io.gpuspan.e2e.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.gpuspan.demo.SmoothService;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import io.gpuspan.e2e.Spans;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The report and compare on a real service, whose own SDK writes its spans to a second file. */
class RequestTimeIT {
  private static final List<String> PARTS =
      List.of("kernel_ns", "copy_ns", "queue_wait_ns", "build_ns", "gc_ns", "rest_ns");

  private static Result first;
  private static Result fixed;

  @BeforeAll
  static void serve() {
    first = service().run().assertSuccess();
    fixed = service("fixed").option("sample", "rate:5").withMetrics().run().assertSuccess();
  }

  private static Jvm service(Object... arguments) {
    return Jvm.app(Jdk.JDK17, SmoothService.class, arguments)
        .withOpenTelemetry()
        .flags("-Ddemo.file=own.jsonl");
  }

  private static Path own(Result run) {
    return run.folder().resolve("own.jsonl");
  }

  private static JsonObject json(int status, Object... words) {
    return JsonParser.parseString(Jvm.command(Jdk.JDK17, words).run().assertExit(status).stdout())
        .getAsJsonObject();
  }

  private static JsonObject row(JsonObject report, String table, int index) {
    return report.getAsJsonArray(table).get(index).getAsJsonObject();
  }

  @Test
  void splitsARequestAsItsOwnSpansDo() {
    JsonObject report = json(0, "report", "--json", first.spansFile(), own(first));
    Spans spans = Spans.read(first.spansFile(), own(first));

    JsonObject slowest = row(report, "slowest_requests", 0);
    Span request =
        spans.named("POST /smooth").stream()
            .max(Comparator.comparingLong(Span::duration))
            .orElseThrow();
    assertThat(slowest.get("trace_id").getAsString()).isEqualTo(request.traceId());
    assertThat(PARTS.stream().mapToLong(part -> slowest.get(part).getAsLong()).sum())
        .isEqualTo(request.duration());
    assertThat(
            Stream.of("before", "between", "in_calls", "after")
                .map(part -> slowest.get("rest_" + part + "_ns").getAsLong()))
        .allMatch(ns -> ns > 0);
    assertThat(slowest.get("kernel_ns").getAsLong())
        .isEqualTo(request.descendants().layer("device").operation("launch").single().duration());
    assertThat(row(report, "request_time", 0).get("build_ns").getAsLong()).isZero();
    assertThat(report.getAsJsonArray("findings").toString())
        .contains("7 different sets of options");
  }

  @Test
  void summariesAndMetricsMakeTheTotalsOfASampledRunRight() {
    Path metrics = fixed.folder().resolve("metrics.jsonl");
    JsonObject report = json(0, "report", "--json", own(fixed), metrics, fixed.spansFile());

    JsonObject requests = row(report, "requests", 0);
    assertThat(requests.get("launches").getAsInt()).isEqualTo(120);
    assertThat(requests.get("summarised").getAsInt()).isPositive();
    for (JsonObject each : List.of(report, json(0, "report", "--json", metrics))) {
      assertThat(row(each, "kernels", 0).get("count").getAsInt()).isEqualTo(121);
      assertThat(row(each, "copies", 0).get("bytes").getAsLong()).isEqualTo(121L << 20);
      assertThat(each.getAsJsonArray("devices")).hasSize(1);
      assertThat(row(each, "devices", 0).get("count").getAsInt()).isEqualTo(3 * 121);
    }
  }

  @Test
  void compareFailsAJobOnlyForARegression() throws IOException {
    Path before = Folders.fresh("release");
    Files.copy(first.spansFile(), before.resolve("gpu.jsonl"));
    Files.copy(own(first), before.resolve("own.jsonl"));
    JsonObject same = json(0, "compare", "--json", "--threshold", "0", before, before);
    assertThat(row(same, "requests", 0).get("verdict").getAsString()).isEqualTo("noise");

    String log = "%1$d000000:%1$d%2$d 0:0 blur:%1$d:7";
    Path quick =
        Files.write(
            before.resolve("quick.txt"),
            IntStream.range(1, 50).mapToObj(i -> log.formatted(i, 100_000)).toList());
    Path slow =
        Files.write(
            before.resolve("slow.txt"),
            IntStream.range(1, 50).mapToObj(i -> log.formatted(i, 150_000)).toList());
    assertThat(
            json(3, "compare", "--json", "--threshold", "40%", quick, slow)
                .get("regressions")
                .toString())
        .contains("blur went from 100 us to 150 us (+50.0%)");
    json(0, "compare", "--json", "--threshold", "60", quick, slow);
    json(0, "compare", "--json", "--threshold", "40", slow, quick);
    Result empty =
        Jvm.command(Jdk.JDK17, "compare", quick, Folders.fresh("nothing")).run().assertExit(1);
    assertThat(empty.stderr()).contains("nothing", "no GPU work");
  }

  /** One request with a pause between two batches of GPU work. */
  public static final class Pausing {
    public static void main(String[] args) throws ReflectiveOperationException {
      Tracer tracer =
          SdkTracerProvider.builder()
              .addSpanProcessor(SimpleSpanProcessor.create(SpanExporter.composite()))
              .build()
              .get("app");
      try (Scope ignored = tracer.spanBuilder("request").startSpan().makeCurrent()) {
        Habits.main(new String[] {"dribble"});
        System.gc();
        Habits.main(new String[] {"dribble"});
      }
    }
  }

  @Test
  void aPauseBetweenTheBatchesOfARequestIsThatRequests() {
    Spans spans =
        Jvm.app(Jdk.JDK17, Pausing.class)
            .withOpenTelemetry()
            .flags("-Xmn512m")
            .run()
            .assertSuccess()
            .spans();
    Span pause = spans.layer("jvm").single();
    assertThat(pause.traceId()).isEqualTo(spans.layer("device").get(0).traceId());
  }
}
