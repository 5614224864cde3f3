package io.gpuspan.exporter.otlp;

import static io.opentelemetry.sdk.metrics.data.AggregationTemporality.CUMULATIVE;
import static io.opentelemetry.sdk.metrics.data.AggregationTemporality.DELTA;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.exporter.otlp.MetricRequest.Kind;
import io.gpuspan.exporter.otlp.MetricRequest.Metric;
import io.gpuspan.hooks.record.ExponentialCounts;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Keys;
import io.opentelemetry.exporter.internal.otlp.metrics.MetricsRequestMarshaler;
import io.opentelemetry.exporter.logging.otlp.internal.metrics.OtlpStdoutMetricExporter;
import io.opentelemetry.sdk.metrics.data.AggregationTemporality;
import io.opentelemetry.sdk.metrics.data.DoubleExemplarData;
import io.opentelemetry.sdk.metrics.data.DoublePointData;
import io.opentelemetry.sdk.metrics.data.ExponentialHistogramBuckets;
import io.opentelemetry.sdk.metrics.data.ExponentialHistogramData;
import io.opentelemetry.sdk.metrics.data.ExponentialHistogramPointData;
import io.opentelemetry.sdk.metrics.data.GaugeData;
import io.opentelemetry.sdk.metrics.data.HistogramData;
import io.opentelemetry.sdk.metrics.data.HistogramPointData;
import io.opentelemetry.sdk.metrics.data.LongPointData;
import io.opentelemetry.sdk.metrics.data.MetricData;
import io.opentelemetry.sdk.metrics.data.SumData;
import io.opentelemetry.sdk.metrics.internal.data.ImmutableHistogramPointData;
import io.opentelemetry.sdk.metrics.internal.data.ImmutableMetricData;
import io.opentelemetry.sdk.resources.Resource;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MetricEncodingTest {
  private static final String TRACE = "0123456789abcdef0123456789abcdef";
  private static final Attributes LABELS = Attributes.builder().put(Keys.API, "hip").build();
  private static final io.opentelemetry.api.common.Attributes SDK_LABELS =
      io.opentelemetry.api.common.Attributes.builder().put("gpu.api", "hip").build();
  private static final Resource RESOURCE = Resource.create(SDK_LABELS);

  /** One metric of each kind, from time 1 on. Each step adds one value of 3, at a step of 10 ns. */
  private static MetricRequest after(long steps) {
    double[] bounds = {1, 5};
    long[] counts = {0, steps, 0};
    var exemplars = List.of(new Series.Exemplar(TRACE, 7, steps, 3));
    var buckets = new ExponentialCounts(-1, -2, new long[] {steps});
    Map<Metric, Map<Attributes, Series>> metrics = new LinkedHashMap<>();
    for (Kind kind : Kind.values()) {
      Series series =
          switch (kind) {
            case GAUGE -> new Series(1, 0.0, null);
            case COUNTER -> new Series(1, steps, null);
            case UP_DOWN_COUNTER -> new Series(1, -4L, null);
            case HISTOGRAM, EXPONENTIAL_HISTOGRAM ->
                new Series(
                    1,
                    3.0 * steps,
                    new Series.Histogram(
                        3, 3, bounds, counts, kind == Kind.HISTOGRAM ? null : buckets, exemplars));
          };
      metrics.put(new Metric("m", kind, "s", "d"), Map.of(LABELS, series));
    }
    return new MetricRequest(LABELS, 10 * steps, false, metrics);
  }

  /** The same at the third step, with so many of its values. */
  private static List<MetricData> ofTheSdk(AggregationTemporality temporality, long values) {
    boolean isAll = temporality == CUMULATIVE;
    long start = isAll ? 1 : 10;
    var none = io.opentelemetry.api.common.Attributes.empty();
    var exemplars = List.of(DoubleExemplarData.create(none, 3, SdkSpan.context(TRACE, 7, ""), 3));
    HistogramPointData histogram =
        ImmutableHistogramPointData.create(
            start,
            30,
            SDK_LABELS,
            3.0 * values,
            isAll,
            3,
            isAll,
            3,
            List.of(1.0, 5.0),
            List.of(0L, values, 0L),
            exemplars);
    var exponential =
        ExponentialHistogramPointData.create(
            -1,
            3.0 * values,
            0,
            isAll,
            3,
            isAll,
            3,
            ExponentialHistogramBuckets.create(-1, -2, List.of(values)),
            ExponentialHistogramBuckets.create(-1, 0, List.of()),
            start,
            30,
            SDK_LABELS,
            exemplars);
    var gauge =
        GaugeData.createDoubleGaugeData(
            List.of(DoublePointData.create(1, 30, SDK_LABELS, 0, List.of())));
    var counter =
        SumData.createLongSumData(
            true, temporality, List.of(LongPointData.create(start, 30, SDK_LABELS, values)));
    var level =
        SumData.createLongSumData(
            false, CUMULATIVE, List.of(LongPointData.create(1, 30, SDK_LABELS, -4)));
    return List.of(
        ImmutableMetricData.createDoubleGauge(RESOURCE, SdkSpan.SCOPE, "m", "d", "s", gauge),
        ImmutableMetricData.createLongSum(RESOURCE, SdkSpan.SCOPE, "m", "d", "s", counter),
        ImmutableMetricData.createLongSum(RESOURCE, SdkSpan.SCOPE, "m", "d", "s", level),
        ImmutableMetricData.createDoubleHistogram(
            RESOURCE,
            SdkSpan.SCOPE,
            "m",
            "d",
            "s",
            HistogramData.create(temporality, List.of(histogram))),
        ImmutableMetricData.createExponentialHistogram(
            RESOURCE,
            SdkSpan.SCOPE,
            "m",
            "d",
            "s",
            ExponentialHistogramData.create(temporality, List.of(exponential))));
  }

  private static void assertWrittenAlike(MetricRequest own, List<MetricData> sdk)
      throws IOException {
    ByteArrayOutputStream expected = new ByteArrayOutputStream();
    OtlpStdoutMetricExporter.builder().setOutput(expected).build().export(sdk);
    String unused = ",\"(entityRefs|attributes)\":\\[]";
    assertThat(new String(new Json().encode(own).since(0), UTF_8))
        .isEqualTo(expected.toString(UTF_8).replaceAll(unused, ""));
    expected.reset();
    MetricsRequestMarshaler.create(sdk).writeBinaryTo(expected);
    assertThat(new Protobuf().encode(own).since(0)).isEqualTo(expected.toByteArray());
  }

  @Test
  void cumulativeValuesAreWrittenAsByTheSdk() throws IOException {
    assertWrittenAlike(after(3), ofTheSdk(CUMULATIVE, 3));
  }

  @Test
  void deltasAreWrittenAsByTheSdk() throws IOException {
    assertWrittenAlike(after(3).since(after(1)), ofTheSdk(DELTA, 2));
  }

  @Test
  void whatHasNotGrownHasNoDelta() {
    assertThat(after(3).since(after(3)).metrics().keySet())
        .extracting(Metric::kind)
        .containsExactly(Kind.GAUGE, Kind.UP_DOWN_COUNTER);
  }
}
