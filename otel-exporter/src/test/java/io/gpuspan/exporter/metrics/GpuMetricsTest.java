package io.gpuspan.exporter.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.hooks.record.Records;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.sdk.metrics.data.HistogramPointData;
import io.opentelemetry.sdk.resources.Resource;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class GpuMetricsTest {
  private static final String TRACE = "0123456789abcdef0123456789abcdef";

  private final GpuMetrics metrics = new GpuMetrics(id -> id == 0 ? null : "name" + id, true);
  private final SpanLedger ledger = new SpanLedger();

  private static long[] launch(int kernel, long durationNs) {
    long[] words = new long[Records.HEADER_WORDS + 1];
    words[0] = Records.head(Layer.DEVICE, 1, Operation.LAUNCH, 0, 1);
    words[6] = durationNs;
    words[Records.HEADER_WORDS] = (long) Records.KERNEL_NAME << 56 | kernel;
    return words;
  }

  private static long[] failure(Layer layer, long id, long parent, int error) {
    long[] words = new long[Records.HEADER_WORDS];
    words[0] = Records.head(layer, 1, Operation.LAUNCH, 0, 0);
    words[1] = (long) error << 32;
    words[2] = id;
    words[3] = parent;
    return words;
  }

  private List<HistogramPointData> kernelDurations() {
    return MetricSnapshot.of(metrics, ledger.totals(), Resource.empty(), 0, 1).stream()
        .filter(metric -> metric.getName().equals("gpu.kernel.duration"))
        .flatMap(metric -> metric.getHistogramData().getPoints().stream())
        .toList();
  }

  @Test
  void aHundredThousandKernelsAreAllCountedInBoundedSeries() {
    for (int kernel = 1; kernel <= 100_000; kernel++) {
      metrics.count(launch(kernel, 1000), 0);
    }
    metrics.count(launch(1, 1000), 0);

    List<HistogramPointData> points = kernelDurations();
    assertThat(points).hasSize(Series.LIMIT + 1);
    assertThat(points.get(0).getCount()).isEqualTo(2);
    HistogramPointData rest = points.get(Series.LIMIT);
    assertThat(rest.getAttributes().asMap())
        .isEqualTo(Map.of(AttributeKey.booleanKey("otel.metric.overflow"), true));
    assertThat(rest.getCount()).isEqualTo(100_000 - Series.LIMIT);
    assertThat(ExitSummary.of(metrics, ledger.totals())).contains("(others)", "and 471 more");
  }

  @Test
  void aBucketIncludesItsUpperBoundAndHasOnlyKeptExemplars() {
    long[] kept = launch(1, 2001);
    for (long[] record : List.of(launch(1, 2000), kept, launch(1, 3_600_000_000_000L))) {
      metrics.count(record, 0);
    }
    metrics.exemplify(kept, 0, TRACE, 7, 99);

    HistogramPointData point = kernelDurations().get(0);
    assertThat(point.getBoundaries()).startsWith(1e-6, 2e-6, 5e-6);
    assertThat(point.getCounts()).startsWith(0L, 1L, 1L, 0L).endsWith(1L);
    assertThat(point.getMin()).isEqualTo(2e-6);
    assertThat(point.getMax()).isEqualTo(3600);
    assertThat(point.getExemplars()).hasSize(1);
    assertThat(point.getExemplars().get(0).getValue()).isEqualTo(2.001e-6);
    assertThat(point.getExemplars().get(0).getSpanContext().getTraceId()).isEqualTo(TRACE);
  }

  @Test
  void aFailureCountsOnceWhereItBeganAndHasNoDuration() {
    metrics.count(failure(Layer.DRIVER, 3, 2, 1), 0);
    metrics.count(failure(Layer.API, 2, 1, 2), 0);
    metrics.count(failure(Layer.JAVA, 1, 0, 2), 0);
    metrics.count(failure(Layer.DEVICE, 5, 4, 3), 0);

    assertThat(metrics.errors.points())
        .extracting(point -> point.attributes.get(Keys.ERROR_TYPE) + "=" + point.value)
        .containsExactly("name1=1", "name3=1");
    assertThat(kernelDurations()).isEmpty();
  }

  @Test
  void aRunningTotalOfLossesIsSeenOnce() {
    ledger.lostAtSource("background_wait", 2);
    ledger.lostAtSource("background_wait", 5);
    ledger.lostAtSource("ring_full", 0);

    assertThat(ledger.totals())
        .isEqualTo(new SpanLedger.Totals(5, 0, 0, Map.of("background_wait", 5L)));
  }
}
