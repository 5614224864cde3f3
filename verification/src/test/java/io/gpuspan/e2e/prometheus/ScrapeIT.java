package io.gpuspan.e2e.prometheus;

import static io.gpuspan.demo.prometheus.LocalPrometheus.freePort;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.HttpReceiver;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Metrics;
import io.gpuspan.e2e.Page;
import io.gpuspan.e2e.Result;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The option {@code prometheus} and the standard setting, as a scraper sees them. */
class ScrapeIT {
  private static final String OFFICIAL =
      "-javaagent:" + Folders.TARGET.resolve("lib-neighbours/opentelemetry-javaagent.jar");
  private static final String KERNELS = "gpu_kernel_duration_seconds_count";
  private static final String LAUNCHES = "gpu_request_launches_total";

  private final int port = freePort();

  @Test
  void itAnswersFromTheStartOnLoopbackAndLeavesTheExportAsItWas() throws IOException {
    List<Socket> stuck = new ArrayList<>();
    try (HttpReceiver receiver = new HttpReceiver();
        Child child =
            app(Jdk.JDK25)
                .option("prometheus", port)
                .withoutOption("file")
                .env("OTEL_EXPORTER_OTLP_ENDPOINT", receiver.url())
                .flags("--limit-modules=java.instrument,java.logging")
                .start()) {
      child.awaitLine("ready");
      for (int i = 0; i < 40; i++) {
        stuck.add(new Socket(InetAddress.getLoopbackAddress(), port));
        stuck.get(i).getOutputStream().write("GET /met".getBytes(UTF_8));
      }
      assertThat(Page.at(port).series("target_info"))
          .singleElement()
          .asString()
          .contains("process_pid=\"" + child.pid() + "\"", ScrapedApp.class.getName());
      assertThat(listeningAt(child)).containsExactly("127.0.0.1:" + port);

      take(child, "memory");
      child.awaitThat("it has GPU metrics", () -> Page.at(port).has("gpu_memory_held_bytes"));
      assertThat(Page.at(port).series("gpu_memory_held_bytes"))
          .allMatch(line -> line.contains("code_file_path=\"ScrapedApp.java\""))
          .map(line -> line.substring(line.indexOf("} ")))
          .containsExactlyInAnyOrder("} 5000.0", "} 0.0");

      assertThat(child.await().assertSuccess().notices()).isEmpty();
      assertThat(receiver.requests()).isNotEmpty().allMatch(it -> it.path().equals("/v1/traces"));
    } finally {
      for (Socket socket : stuck) {
        socket.close();
      }
    }
  }

  @Test
  void valuesAreFreshAndCumulativeWhateverOtlpGetsAndWithoutTheDrainThread() {
    Jvm jvm =
        app(Jdk.JDK17, 1)
            .option("prometheus", port)
            .withMetrics()
            .env("OTEL_EXPORTER_OTLP_METRICS_TEMPORALITY_PREFERENCE", "delta")
            .env(
                "OTEL_EXPORTER_OTLP_METRICS_DEFAULT_HISTOGRAM_AGGREGATION",
                "base2_exponential_bucket_histogram");
    try (Child child = jvm.start()) {
      child.awaitThat("it has the first", () -> Page.at(port).total(KERNELS) == 1);
      take(child, "suspend");
      int launches = 1;
      for (int more : new int[] {10, 200}) {
        take(child, more);
        launches += more;
        Page page = Page.at(port);
        assertThat(page.total(KERNELS)).isEqualTo(launches);
        assertThat(page.total(LAUNCHES)).isEqualTo(launches);
        assertThat(page.series("gpu_kernel_duration_seconds_bucket")).hasSize(25);
      }
      take(child, "resume");

      assertThat(child.await().assertSuccess().notices()).isEmpty();
    }
  }

  /** The page is larger than the sockets' buffers. */
  @Test
  void aScraperThatStopsReadingIsCutOffAndTheNextIsServed() throws IOException {
    Jvm jvm = app(Jdk.JDK17, "crowd").option("prometheus", port).option("by", "a+b+c+d+e+f+g+h");
    try (Child child = jvm.start();
        Socket stuck = new Socket()) {
      child.awaitLine("done crowd");
      child.awaitThat("it has all", () -> Page.at(port).total(LAUNCHES) == 1000);
      stuck.setReceiveBufferSize(1024);
      stuck.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
      stuck.getOutputStream().write("GET /metrics HTTP/1.1\r\n\r\n".getBytes(UTF_8));
      assertThat(stuck.getInputStream().read()).isEqualTo('H');

      child.awaitThat("the next has all", () -> Page.at(port).total(LAUNCHES) == 1000);
      assertThat(child.await().assertSuccess().notices()).isEmpty();
    }
  }

  @Test
  void linesPastTheLargestHundredShareOneSeries() throws IOException {
    StringBuilder source = new StringBuilder("class Lines { public static void main(String[] a) {");
    source.append("var context = io.gpuspan.e2e.agent.Device.open().context();\n");
    for (int bytes = 1; bytes <= 110; bytes++) {
      source.append("org.jocl.CL.clCreateBuffer(context, 1, " + bytes + ", null, null);\n");
    }
    Path file = Files.writeString(Folders.fresh("lines").resolve("Lines.java"), source + "}}");
    Result result = Jvm.app(Jdk.JDK17, file.toString()).withMetrics().run().assertSuccess();

    Metrics held = result.metrics().named("gpu.memory.held");
    assertThat(held.points()).hasSize(101);
    assertThat(held.total()).isEqualTo(110 * 111 / 2);
    assertThat(held.with("otel.metric.overflow", true).total()).isEqualTo(10 * 11 / 2);
  }

  @Test
  void aPortInUseGetsOneLineAndTracingGoesOn() throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String address = "localhost:" + taken.getLocalPort();
      Result result = app(Jdk.JDK17, 3).option("prometheus", address).run().assertSuccess();

      assertThat(result.notices())
          .containsExactly(
              "gpuspan: cannot serve metrics at " + address + ": Address already in use");
      assertThat(result.spans().layer("device").named("idle")).hasSize(3);
    }
  }

  @Test
  void theStandardSettingAloneServesTheMetrics() {
    try (Child child = standard(app(Jdk.JDK17, 3)).start()) {
      child.awaitThat("it has the launches", () -> Page.at(port).total(KERNELS) == 3);

      assertThat(listeningAt(child)).containsExactly("127.0.0.1:" + port);
      assertThat(child.await().assertSuccess().notices()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theOfficialAgentKeepsThatPortAndOneLineSaysWhatToDo(boolean comesFirst) {
    Jvm jvm =
        standard(app(Jdk.JDK17, 1))
            .env("OTEL_EXPORTER_PROMETHEUS_HOST", "127.0.0.1")
            .env("OTEL_TRACES_EXPORTER", "none")
            .env("OTEL_LOGS_EXPORTER", "none")
            .flags("-XX:TieredStopAtLevel=1");
    try (Child child =
        (comesFirst ? jvm.flagsBeforeAgent(OFFICIAL) : jvm.flags(OFFICIAL)).start()) {
      child.awaitLine("done 1");
      assertThat(Page.at(port).has("jvm_class_count")).isTrue();

      Result result = child.await().assertSuccess();
      assertThat(result.notices())
          .singleElement()
          .asString()
          .contains("OTEL_METRICS_EXPORTER=prometheus is left to", "prometheus=9465");
      assertThat(result.spans().layer("device").named("idle")).hasSize(1);
    }
  }

  /** The pages would fill this eden many times over. */
  @Test
  void scrapesMakeNoCollectionDueWhileAnArrayIsPinned() {
    Jvm jvm =
        Jvm.app(Jdk.JDK17, "io.gpuspan.e2e.incident.StallApp", "brim")
            .withOpenTelemetry()
            .option("prometheus", port)
            .option("stall", "1s")
            .flags("-XX:+UseSerialGC", "-Xmn16m", "-Xlog:gc:file=gc.log");
    try (Child child = jvm.start()) {
      child.awaitThat("it has stalled", () -> child.stderr().contains("stalled: "));
      child.awaitThat(
          "there is no room for a page",
          () -> {
            Page page = Page.at(port);
            assertThat(page.total("gpu_stalls")).isEqualTo(1);
            return page.has("gpuspan_scrape_partial");
          });
      Path log = jvm.folder().resolve("gc.log");
      long earlier = Folders.read(log).lines().count();

      child.send("");
      child.await().assertSuccess();
      assertThat(Folders.read(log).lines().skip(earlier).limit(1))
          .noneMatch(next -> next.contains("GCLocker"));
    }
  }

  private static Jvm app(Jdk jdk, Object... steps) {
    return Jvm.app(jdk, ScrapedApp.class, steps).withOpenTelemetry();
  }

  private Jvm standard(Jvm jvm) {
    return jvm.env("OTEL_METRICS_EXPORTER", "prometheus")
        .env("OTEL_EXPORTER_PROMETHEUS_PORT", port);
  }

  private static void take(Child child, Object step) {
    child.send(step.toString());
    child.awaitLine("done " + step);
  }

  private static List<String> listeningAt(Child child) {
    return Child.run("ss", "--listening", "--tcp", "--udp", "--numeric", "--processes")
        .assertSuccess()
        .stdout()
        .lines()
        .filter(line -> line.contains("pid=" + child.pid() + ","))
        .map(line -> line.split("\\s+", -1)[4])
        .toList();
  }
}
