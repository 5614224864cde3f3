package io.gpuspan.exporter.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.exporter.otlp.MetricRequest;
import io.gpuspan.exporter.otlp.MetricRequest.Kind;
import io.gpuspan.exporter.otlp.MetricRequest.Metric;
import io.gpuspan.exporter.otlp.Series;
import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScrapeTest {
  private static final String PLAIN = "GET /metrics HTTP/1.0\r\n\r\n";
  private static final String TRACE = "0123456789abcdef0123456789abcdef";

  private final Map<Metric, Map<Attributes, Series>> metrics = new HashMap<>();

  @ParameterizedTest
  @CsvSource({
    "gpu.device.busy_time, COUNTER, s, gpu_device_busy_time_seconds_total",
    "gpu.errors, COUNTER, {call}, gpu_errors_total",
    "gpu.memory.allocated, UP_DOWN_COUNTER, By, gpu_memory_allocated_bytes",
    "gpu.stalls, GAUGE, {stall}, gpu_stalls"
  })
  void aMetricIsNamedAsItWouldBeFromOtlp(String name, Kind kind, String unit, String expected)
      throws IOException {
    metrics.put(new Metric(name, kind, unit, "Help"), Map.of(labels(), new Series(0, 2L, null)));

    assertThat(answer(PLAIN).lines())
        .contains(expected + " 2.0", "target_info{service_name=\"shop\"} 1");
  }

  @ParameterizedTest
  @CsvSource({
    "a.b-c:d, a_b_c_d",
    "9th, key_9th",
    "_x, key_x",
    "__name__, key__name__",
    "größe, gr__e"
  })
  void anyKeyBecomesAPlainLabel(String key, String label) {
    assertThat(Names.labels(labels(key, "value")).getName(0)).isEqualTo(label);
  }

  @Test
  void seriesThatPrometheusCouldNotTellApartAddUp() throws IOException {
    Series one = new Series(0, 1L, null);
    metrics.put(
        new Metric("n", Kind.COUNTER, "{call}", "Help"),
        Map.of(
            labels("a.b", "x", "a_b", "y"), one,
            labels("a.b", "x;y"), one,
            labels("a.b", "\ud800"), one,
            labels("a.b", "?"), one,
            labels("a.b", ""), one,
            labels(), one));

    assertThat(answer(PLAIN).lines().filter(line -> line.startsWith("n_total")))
        .containsExactlyInAnyOrder(
            "n_total{a_b=\"x;y\"} 2.0", "n_total{a_b=\"?\"} 2.0", "n_total 2.0");
  }

  @Test
  void onlyOpenMetricsHasExemplars() throws IOException {
    var kept = List.of(new Series.Exemplar(TRACE, 7, 5_001_000_000L, 2.0));
    var spread = new Series.Histogram(1, 9, new double[] {1, 2}, new long[] {1, 2, 3}, null, kept);
    metrics.put(
        new Metric("t", Kind.HISTOGRAM, "s", "Help"),
        Map.of(labels(), new Series(0, 30.0, spread)));

    assertThat(answer(PLAIN)).contains("version=0.0.4").doesNotContain(TRACE);
    assertThat(answer("GET /metrics HTTP/1.0\r\nACCEPT: application/openmetrics-text\r\n\r\n"))
        .containsSubsequence(
            "Content-Type: application/openmetrics-text",
            "t_seconds_bucket{le=\"1.0\"} 1\n",
            "t_seconds_bucket{le=\"2.0\"} 3 # {span_id=\"0000000000000007\",trace_id=\"",
            TRACE + "\"} 2.0 5.001\n",
            "t_seconds_bucket{le=\"+Inf\"} 6\n",
            "t_seconds_sum 30.0\n",
            "# EOF\n");
  }

  @ParameterizedTest
  @CsvSource({
    "GET /metrics?x=1 HTTP/1.1, 200",
    "GET http://host:1/metrics HTTP/1.1, 200",
    "HEAD /metrics HTTP/1.1, 200",
    "GET /metricsx HTTP/1.1, 404",
    "GET / HTTP/1.1, 404",
    "POST /metrics HTTP/1.1, 405",
    "PRI * HTTP/2.0, 400",
    "hello, 400"
  })
  void eachRequestGetsItsStatus(String line, int status) throws IOException {
    assertThat(answer(line + "\r\nHost: x\r\n\r\n")).startsWith("HTTP/1.1 " + status);
  }

  @Test
  void aHeadThatWasCutOffIsRefused() throws IOException {
    assertThat(answer("GET /metrics HTTP/1.1\r\nCookie: xxx")).startsWith("HTTP/1.1 431");
  }

  private String answer(String head) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    new Scrape(head, out)
        .answer(() -> new MetricRequest(labels("service.name", "shop"), 0, false, metrics));
    return out.toString(UTF_8);
  }

  private static Attributes labels(String... pairs) {
    Attributes.Builder labels = Attributes.builder();
    for (int i = 0; i < pairs.length; i += 2) {
      labels.put(AttributeKey.stringKey(pairs[i]), pairs[i + 1]);
    }
    return labels.build();
  }
}
