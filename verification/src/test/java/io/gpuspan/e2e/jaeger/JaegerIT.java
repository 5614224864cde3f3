package io.gpuspan.e2e.jaeger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gpuspan.demo.ScoreService;
import io.gpuspan.demo.jaeger.LocalJaeger;
import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.ReportJson;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import io.gpuspan.e2e.Spans;
import io.gpuspan.e2e.export.Workload;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Jaeger 2 takes OTLP straight from the agent and from {@code send}, and gives it back whole. */
class JaegerIT {
  private static Child jaeger;
  private static String http;
  private static String ui;
  private static String grpc;

  @BeforeAll
  static void startJaeger() {
    Path program = Folders.installed("jaeger2").resolve("jaeger");
    jaeger =
        Jvm.app(Jdk.JDK17, LocalJaeger.class, "binary", program, "./jaeger.log")
            .withoutAgent()
            .withOpenTelemetry()
            .start();
    grpc = jaeger.awaitLine("gRPC ");
    String[] urls = ("http" + jaeger.awaitLine("http")).split(" ", -1);
    http = urls[0];
    ui = urls[1];
  }

  @AfterAll
  static void stopJaeger() {
    jaeger.await();
  }

  @ParameterizedTest
  @CsvSource({"JDK17, http/protobuf", "JDK17, grpc", "JDK25, http/protobuf", "JDK25, grpc"})
  void gpuWorkIsBeneathTheRequestOfTheOfficialAgent(Jdk jdk, String protocol) {
    Result result =
        Jvm.app(jdk, ScoreService.class)
            .withOpenTelemetry()
            .flagsBeforeAgent(
                "-javaagent:"
                    + Folders.TARGET.resolve("lib-neighbours/opentelemetry-javaagent.jar"),
                "-XX:TieredStopAtLevel=1")
            .env("OTEL_SERVICE_NAME", "scorer")
            .env("OTEL_EXPORTER_OTLP_PROTOCOL", protocol)
            .env("OTEL_EXPORTER_OTLP_ENDPOINT", protocol.equals("grpc") ? grpc : http)
            .env("OTEL_METRICS_EXPORTER", "none")
            .env("OTEL_LOGS_EXPORTER", "none")
            // The service calls itself. The official agent's server span can outlast its client
            // span, which Jaeger takes for clock skew, with or without gpuspan.
            .env("OTEL_INSTRUMENTATION_HTTP_URL_CONNECTION_ENABLED", "false")
            .run()
            .assertSuccess();

    assertThat(result.notices()).isEmpty();
    Spans sent = result.spans();
    Spans kernels = sent.layer("device").operation("launch");
    assertThat(kernels).hasSize(3);
    for (Span kernel : kernels) {
      JaegerTrace trace = stored(sent.where(span -> span.traceId().equals(kernel.traceId())));
      Span java = kernel.parent().parent();
      assertThat(List.of(java.layer(), kernel.parent().layer())).containsExactly("java", "api");
      JaegerTrace.Stored request = trace.span(java.parentId());
      assertThat(request.operationName()).isEqualTo("GET /score");
      assertThat(request.tags()).contains(new JaegerTrace.Tag("span.kind", "server"));
      assertThat(kernel.start() / 1000)
          .isBetween(request.startTime(), request.startTime() + request.duration());
      assertThat(trace.processes().values()).containsOnly(new JaegerTrace.Service("scorer"));
    }
    if (jdk == Jdk.JDK17 && protocol.equals("grpc")) {
      assertDownloadsAreRead(kernels.get(0), result.spansFile().resolveSibling("download.json"));
    }
  }

  private static void assertDownloadsAreRead(Span kernel, Path file) {
    for (String api : List.of("/api/traces/%s?prettyPrint=true", "/api/v3/traces/%s")) {
      JaegerTrace.download(ui + api.formatted(kernel.traceId()), file);
      ReportJson report = ReportJson.of(file);
      Path converted = file.resolveSibling("converted.jsonl");
      Jvm.command(Jdk.JDK17, "convert", file, "--to", "otlp", "-o", converted)
          .run()
          .assertSuccess();

      assertThat(report.cells("requests", "name", "count")).containsExactly("GET /score 1");
      assertThat(report.cells("kernels", "name")).containsExactly(kernel.name());
      Span read = Spans.read(converted).layer("device").operation("launch").single();
      assertThat(read.attributes()).isEqualTo(kernel.attributes());
      assertThat(read.parent().parent().id()).isEqualTo(kernel.parent().parent().id());
      assertThat(read.duration()).isBetween(kernel.duration() - 1000, kernel.duration() + 1000);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "roctracer-kfd.txt, 2634, http/protobuf",
    "roctracer-hip-flush.txt, 303, grpc",
    "rocprofv2-hip-records.txt, 10, http/protobuf",
    "rocprof-counters.csv, 167, grpc",
    "strace-clinfo-nvidia.txt, 1212, http/protobuf"
  })
  void aRealLogIsSentWhole(String name, int spans, String protocol) {
    String folder = System.getenv("GPUSPAN_SAMPLE_LOGS");
    assumeTrue(folder != null, "GPUSPAN_SAMPLE_LOGS names no folder of real logs");
    Path log = Path.of(folder, name);
    String endpoint = protocol.equals("grpc") ? grpc : http;

    Result result =
        Jvm.command(Jdk.JDK17, "send", log, "--endpoint", endpoint, "--service", name)
            .env("OTEL_EXPORTER_OTLP_PROTOCOL", protocol)
            .run()
            .assertSuccess();

    assertThat(result.stdout().replace(",", "")).startsWith("Sent " + spans + " spans");
    List<JaegerTrace> traces = JaegerTrace.ofService(ui, name);
    assertThat(traces.stream().flatMap(trace -> trace.spans().stream())).hasSize(spans);
    assertThat(traces).flatMap(JaegerTrace::allWarnings).isEmpty();
  }

  /** Jaeger takes a short kernel that ends after its launch for skew, unless it knows the host. */
  @Test
  void theAgentsAddressIsTrueAndAReplayClaimsNone() throws IOException {
    Jvm.app(Jdk.JDK17, Workload.class, "first:200")
        .option("service", "live")
        .option("endpoint", http)
        .run()
        .assertSuccess();
    Path log = Folders.fresh("log").resolve("run.txt");
    Files.writeString(
        log,
        """
        9000001000:9000091000 70:71 hipLaunchKernel(stream=0) :1
        9000100000:9000105000 0:0 blur:1:70
        """);
    Jvm.command(Jdk.JDK17, "send", log, "--endpoint", http, "--service", "replayed")
        .run()
        .assertSuccess();

    List<JaegerTrace> live = JaegerTrace.ofService(ui, "live");
    JaegerTrace replayed = JaegerTrace.ofService(ui, "replayed").get(0);
    for (JaegerTrace trace : List.of(live.get(0), replayed)) {
      assertThat(JaegerTrace.fromApiV3(ui, trace.id())).doesNotContain("warnings", "127.0.0.1");
    }
    assertThat(live).flatMap(JaegerTrace::allWarnings).isEmpty();
    assertThat(replayed.allWarnings()).isEmpty();
    assertThat(replayed.resource(ui, "ip")).isEqualTo("unknown");
    List<String> own =
        NetworkInterface.networkInterfaces()
            .flatMap(NetworkInterface::inetAddresses)
            .filter(address -> !address.isLoopbackAddress() && !address.isLinkLocalAddress())
            .map(address -> address.getHostAddress().replaceFirst("%.*", ""))
            .toList();
    String told = live.get(0).resource(ui, "ip");
    if (own.isEmpty()) {
      assertThat(told).isEqualTo(live.get(0).resource(ui, "host.name"));
    } else {
      assertThat(InetAddress.getByName(told).getHostAddress()).isIn(own);
    }
  }

  private static JaegerTrace stored(Spans sent) {
    JaegerTrace trace = JaegerTrace.query(ui, sent.get(0).traceId());
    sent.forEach(trace::assertHas);
    assertThat(trace.allWarnings()).isEmpty();
    assertThat(JaegerTrace.fromApiV3(ui, sent.get(0).traceId()))
        .contains(sent.get(0).id())
        .doesNotContain("warnings");
    return trace;
  }
}
