package io.gpuspan.e2e.export;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.e2e.Child;
import io.gpuspan.e2e.HttpReceiver;
import io.gpuspan.e2e.Jdk;
import io.gpuspan.e2e.Jvm;
import io.gpuspan.e2e.Result;
import io.opentelemetry.proto.metrics.v1.AggregationTemporality;
import io.opentelemetry.proto.metrics.v1.ExponentialHistogramDataPoint;
import io.opentelemetry.proto.metrics.v1.HistogramDataPoint;
import io.opentelemetry.proto.metrics.v1.Metric;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * OpenTelemetry's settings for sampling, exporters and metrics mean what its specification says.
 */
class StandardSettingsIT {
  private static final String METRICS = "OTEL_EXPORTER_OTLP_METRICS_";

  private final HttpReceiver receiver = new HttpReceiver();

  @AfterEach
  void stop() {
    receiver.close();
  }

  private Jvm app(Object... steps) {
    return Jvm.app(Jdk.JDK17, Workload.class, steps)
        .withoutOption("file")
        .env("OTEL_EXPORTER_OTLP_ENDPOINT", receiver.url());
  }

  @Test
  void aRatioKeepsTheRateLimit() {
    app("first:1000")
        .env("OTEL_TRACES_SAMPLER", "traceidratio")
        .env("OTEL_TRACES_SAMPLER_ARG", 0.99)
        .run()
        .assertSuccess();

    assertThat(receiver.spans().get(0).resource()).containsEntry("gpuspan.sample", "auto:0.99");
  }

  @Test
  void aBadValueGetsALineAndCountsAsNotSet() {
    Result result =
        app("first:3")
            .env("OTEL_TRACES_SAMPLER", "TraceIdRatio")
            .env("OTEL_TRACES_SAMPLER_ARG", "10%")
            .env("OTEL_EXPORTER_OTLP_TIMEOUT", "soon")
            .env("OTEL_EXPORTER_OTLP_COMPRESSION", "zip")
            .env("OTEL_EXPORTER_OTLP_HEADERS", "secret")
            .env("OTEL_EXPORTER_OTLP_PROTOCOL", "")
            .env("OTEL_RESOURCE_ATTRIBUTES", "team")
            .run()
            .assertSuccess();

    assertThat(receiver.spans().named("first")).hasSize(3);
    assertThat(result.notices()).hasSize(5).allMatch(line -> line.contains("ignoring OTEL_"));
    assertThat(result.stderr()).contains("OTEL_TRACES_SAMPLER_ARG: '10%'").doesNotContain("secret");
  }

  @ParameterizedTest
  @ValueSource(strings = {"console", "inhouse"})
  void anotherExporterKeepsSpansOffTheNetwork(String exporter) {
    Result result = app("first:3").env("OTEL_TRACES_EXPORTER", exporter).run().assertSuccess();

    assertThat(receiver.requests()).isEmpty();
    assertThat(result.stdout()).isEqualTo("done first:3\n");
    assertThat(result.notices())
        .singleElement()
        .asString()
        .contains("OTEL_TRACES_EXPORTER is " + exporter);
  }

  @Test
  void deltasAddUpAndAdjoin() {
    List<Metric> exports =
        durationsOfTwoRounds(app().env(METRICS + "TEMPORALITY_PREFERENCE", "Delta"));
    List<HistogramDataPoint> points =
        exports.stream()
            .flatMap(metric -> metric.getHistogram().getDataPointsList().stream())
            .toList();

    assertThat(exports)
        .allMatch(
            metric ->
                metric.getHistogram().getAggregationTemporality()
                    == AggregationTemporality.AGGREGATION_TEMPORALITY_DELTA);
    assertThat(points.stream().mapToLong(HistogramDataPoint::getCount).sum()).isEqualTo(8);
    assertThat(
            points.stream()
                .flatMap(point -> point.getBucketCountsList().stream())
                .mapToLong(n -> n)
                .sum())
        .isEqualTo(8);
    assertThat(points.get(1).getStartTimeUnixNano())
        .isGreaterThanOrEqualTo(points.get(0).getTimeUnixNano());
  }

  /** The receiver stores each request, but answers after the sender has given up. */
  @Test
  void deltasThatMayHaveArrivedAreRepeatedAndNeverOverlapped() {
    Jvm jvm =
        app("first:3")
            .env(METRICS + "TEMPORALITY_PREFERENCE", "delta")
            .env(METRICS + "TIMEOUT", 300)
            .env("OTEL_TRACES_EXPORTER", "none")
            .env("OTEL_METRICS_EXPORTER", "otlp")
            .env("OTEL_METRIC_EXPORT_INTERVAL", 100);
    try (Child child = jvm.start()) {
      child.awaitThat(
          "they are exported", () -> !receiver.exportsOf("gpu.kernel.duration").isEmpty());
      receiver.answer(200, Duration.ofSeconds(1));
      int before = receiver.requests().size();
      child.send("first:5");
      child.awaitThat(
          "an export has failed several times", () -> receiver.requests().size() > before + 2);
      receiver.answer(200, Duration.ZERO);
      child.await().assertSuccess();
    }

    assertThat(
            receiver.exportsOf("gpuspan.spans").stream()
                .flatMap(metric -> metric.getSum().getDataPointsList().stream())
                .distinct()
                .map(point -> List.of(point.getAttributesList(), point.getStartTimeUnixNano())))
        .isNotEmpty()
        .doesNotHaveDuplicates();
  }

  @Test
  void exponentialBucketsHoldTheKernelsDurations() {
    Jvm jvm =
        app()
            .env(METRICS + "TEMPORALITY_PREFERENCE", "delta")
            .env(METRICS + "DEFAULT_HISTOGRAM_AGGREGATION", "base2_exponential_bucket_histogram");
    List<Double> upperBounds = new ArrayList<>();
    for (Metric metric : durationsOfTwoRounds(jvm)) {
      ExponentialHistogramDataPoint point = metric.getExponentialHistogram().getDataPoints(0);
      assertThat(point.getScale()).isEqualTo(3);
      for (int i = 0; i < point.getPositive().getBucketCountsCount(); i++) {
        double bound = Math.pow(2, (point.getPositive().getOffset() + i + 1) / 8.0);
        upperBounds.addAll(
            Collections.nCopies((int) point.getPositive().getBucketCounts(i), bound));
      }
    }

    assertThat(upperBounds.stream().sorted().toList())
        .hasSize(8)
        .zipSatisfy(
            receiver.spans().named("first").stream()
                .map(span -> span.duration() / 1e9)
                .sorted()
                .toList(),
            (bound, seconds) -> assertThat(seconds).isBetween(bound / Math.pow(2, 1 / 8.0), bound));
  }

  /** Has three launches exported, and then five more. */
  private List<Metric> durationsOfTwoRounds(Jvm jvm) {
    jvm.env("OTEL_METRICS_EXPORTER", "otlp").env("OTEL_METRIC_EXPORT_INTERVAL", 100);
    try (Child child = jvm.start()) {
      child.send("first:3");
      child.awaitThat(
          "they are exported", () -> !receiver.exportsOf("gpu.kernel.duration").isEmpty());
      child.send("first:5");
      assertThat(child.await().assertSuccess().notices()).isEmpty();
    }
    return receiver.exportsOf("gpu.kernel.duration");
  }
}
