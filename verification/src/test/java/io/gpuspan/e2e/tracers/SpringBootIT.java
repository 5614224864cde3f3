package io.gpuspan.e2e.tracers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.Folders;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.ReportJson;
import io.gpuspan.e2e.Result;
import io.gpuspan.e2e.Span;
import io.gpuspan.e2e.Spans;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The repackaged jar of {@code demo-apps/spring}, which has no exporter of its own. */
class SpringBootIT {
  private static final Pattern PORT = Pattern.compile("Tomcat started on port (\\d+)");
  private static final int REQUESTS = 12;

  @ParameterizedTest
  @CsvSource({"brave, JDK17", "otel, JDK25"})
  void workJoinsItsRequestUnderTheServicesName(String bridge, Jdk jdk) throws Exception {
    Jvm jvm =
        Jvm.jar(jdk, build(bridge), "--server.port=0")
            .option("by", "tenant+model")
            .flags("-XX:TieredStopAtLevel=1");
    Result run;
    try (Child service = jvm.start()) {
      service.awaitThat("it has a port", () -> PORT.matcher(service.stdout()).find());
      String port = PORT.matcher(service.stdout()).results().findFirst().orElseThrow().group(1);
      for (int item = 1; item <= REQUESTS; item++) {
        assertThat(get(port, item)).isEqualTo("" + item * item);
      }
      run = service.terminate();
    }

    Spans spans = run.spans();
    assertThat(run.notices()).isEmpty();
    assertThat(spans).allMatch(span -> "shop".equals(span.resource().get("service.name")));
    Spans kernels = spans.layer("device").named("score");
    assertThat(kernels.where(kernel -> kernel.root().parentId().isEmpty())).hasSize(1);
    for (int item = 1; item <= REQUESTS; item++) {
      String trace = trace(item);
      Spans own = kernels.where(kernel -> kernel.traceId().equals(trace));
      assertThat(own).as("item %d", item).hasSize(isSampled(item) ? 1 : 0);
      for (Span kernel : own) {
        assertThat(kernel.root().parentId()).isEqualTo(loggedSpan(run, item));
        assertThat(kernel.ancestor("java").text("code.file.path")).endsWith("Model.java");
        assertThat(kernel.ancestor("java").text("thread.name"))
            .startsWith(isHandedOver(item) ? "gpu-" : "http-");
      }
    }
    assertThat(Launches.by("request", run))
        .isEqualTo(Map.of("http get /score/{item}", 8, "http get /preview/{item}", 4, "(none)", 1));
    ReportJson report = ReportJson.of(run.spansFile());
    assertThat(report.cells("requests", "name", "count"))
        .containsExactlyInAnyOrder(
            "http get /score/{item} 4", "http get /preview/{item} 2", "(none)");
    assertThat(report.cells("requests", "name", "count_of_all"))
        .containsExactlyInAnyOrder(
            "http get /score/{item} 8", "http get /preview/{item} 4", "(none)");
    assertThat(report.rows("slowest_requests"))
        .hasSize(REQUESTS / 2)
        .allMatch(request -> request.get("kernel_ns").getAsLong() > 0);
    assertThat(Launches.by("tenant", run)).isEqualTo(Map.of("a", 5, "b", 7, "(none)", 1));
    assertThat(Launches.by("model", run)).isEqualTo(Map.of("small", 4, "(none)", 9));
  }

  /** With no limit on the time of a download. */
  private static Path build(String bridge) throws IOException, InterruptedException {
    Path project = Folders.ROOT.resolve("demo-apps/spring");
    Path log = Folders.fresh("spring-build").resolve("log");
    Process maven =
        new ProcessBuilder(
                "mvn",
                "--batch-mode",
                "--quiet",
                "-Dmaven.repo.local=" + System.getProperty("maven.repository"),
                "-Dbridge=" + bridge,
                "package")
            .directory(project.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    assertThat(maven.waitFor()).as(() -> Folders.read(log)).isZero();
    return project.resolve("target/service-" + bridge + ".jar");
  }

  private static String get(String port, int item) throws IOException {
    String path = (isHandedOver(item) ? "/score/" : "/preview/") + item;
    URLConnection request =
        URI.create("http://127.0.0.1:" + port + path).toURL().openConnection(Proxy.NO_PROXY);
    request.setRequestProperty(
        "traceparent", "00-%s-%016x-0%d".formatted(trace(item), item, isSampled(item) ? 1 : 0));
    request.setRequestProperty("tenant", item <= 5 ? "a" : "b");
    try (InputStream body = request.getInputStream()) {
      return new String(body.readAllBytes(), UTF_8);
    }
  }

  private static String loggedSpan(Result run, int item) {
    Matcher line =
        Pattern.compile("\\[" + trace(item) + "-(\\w{16})].*Scoring item").matcher(run.stdout());
    assertThat(line.find()).as("item %d in %s", item, run).isTrue();
    return line.group(1);
  }

  private static String trace(int item) {
    return "f123456789abcdef%016x".formatted(-item * 1001L);
  }

  private static boolean isHandedOver(int item) {
    return item % 3 != 0;
  }

  private static boolean isSampled(int item) {
    return item % 2 != 0;
  }
}
