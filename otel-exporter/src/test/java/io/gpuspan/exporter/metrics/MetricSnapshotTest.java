package io.gpuspan.exporter.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuspan.exporter.batch.MadeUpBatch;
import io.gpuspan.exporter.batch.MadeUpSource;
import io.gpuspan.exporter.otlp.Series;
import io.gpuspan.hooks.record.ExponentialCounts;
import io.gpuspan.hooks.record.MetricPoint;
import io.gpuspan.hooks.record.MetricPoint.Metric;
import io.gpuspan.hooks.record.Symbols;
import io.gpuspan.hooks.record.Verdict;
import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Keys;
import java.util.Map;
import org.assertj.core.util.Lists;
import org.junit.jupiter.api.Test;

class MetricSnapshotTest {
  private static final String TRACE = "0123456789abcdef0123456789abcdef";

  private final MadeUpSource source = new MadeUpSource();
  private final Exemplars exemplars = new Exemplars();
  private final SpanLedger ledger = new SpanLedger();

  /** Adds a series with one value, in the third bucket. A null subject is the overflow. */
  private void add(Metric metric, String subject, long value) {
    long[] buckets = new long[MetricPoint.BUCKETS];
    buckets[2] = 1;
    int id = subject == null ? 0 : Symbols.of(subject);
    source.points.add(
        new MetricPoint(
            metric, subject == null, 1, id, 0, (double) value, value, value, buckets, null));
  }

  private Map<Attributes, Series> named(String name) {
    return new MetricSnapshot(new GpuMetrics(source), exemplars, 0)
        .with(ledger.totals()).entrySet().stream()
            .filter(metric -> metric.getKey().name().equals(name))
            .findFirst()
            .orElseThrow()
            .getValue();
  }

  @Test
  void aHistogramIsInSecondsAndHasKeptSpansAsExemplars() {
    add(Metric.KERNEL_DURATION, "blur", 2001);
    MadeUpBatch batch = new MadeUpBatch(Verdict.SAMPLED);
    batch.enqueue("blur").kernel("blur", 2001);
    exemplars.offer(Lists.newArrayList(batch.build()).get(2), TRACE, 7, 99);

    Attributes labels =
        Attributes.builder().put(Keys.API, "opencl").put(Keys.KERNEL_NAME, "blur").build();
    Series.Histogram point = named("gpu.kernel.duration").get(labels).histogram();
    assertThat(point.bounds()).startsWith(1e-6, 2e-6, 5e-6).endsWith(50.0);
    assertThat(point.counts()).startsWith(0L, 0L, 1L, 0L);
    assertThat(point.min()).isEqualTo(2.001e-6);
    assertThat(point.exemplars()).containsExactly(new Series.Exemplar(TRACE, 7, 99, 2.001e-6));
  }

  @Test
  void theOverflowsOfJavaAndOfCShareOneSeries() {
    add(Metric.ERRORS, null, 0);
    add(Metric.ERRORS, null, 0);
    Attributes overflow =
        Attributes.builder().put(AttributeKey.booleanKey("otel.metric.overflow"), true).build();
    assertThat(named("gpu.errors")).isEqualTo(Map.of(overflow, new Series(0, 2L, null)));
  }

  /** As for an Aparapi kernel and a native one. */
  @Test
  void twoKernelsOfOneNameShareOneHistogram() {
    addBlur(100, new ExponentialCounts(3, -4, new long[] {1, 0, 2}));
    addBlur(7, new ExponentialCounts(2, -1, new long[] {3, 4}));

    Map<Attributes, Series> all = named("gpu.kernel.duration");
    assertThat(all).hasSize(1);
    Series series = all.values().iterator().next();
    assertThat(series.value()).isEqualTo(107e-9);
    assertThat(series.histogram().counts()).startsWith(107L, 0L);
    assertThat(series.histogram().min()).isEqualTo(7e-9);
    assertThat(series.histogram().max()).isEqualTo(100e-9);
    assertThat(series.histogram().exponential())
        .usingRecursiveComparison()
        .isEqualTo(new ExponentialCounts(2, -2, new long[] {1, 5, 4}));
  }

  private void addBlur(long n, ExponentialCounts exponential) {
    long[] buckets = new long[MetricPoint.BUCKETS];
    buckets[0] = n;
    int name = Symbols.of("blur");
    source.points.add(
        new MetricPoint(
            Metric.KERNEL_DURATION, false, 1, name, 0, (double) n, n, n, buckets, exponential));
  }

  @Test
  void theTableAtExitHasTheLargestFirstAndIsBounded() {
    for (int kernel = 1; kernel <= 40; kernel++) {
      add(Metric.KERNEL_DURATION, "k" + kernel, kernel);
    }
    add(Metric.KERNEL_DURATION, null, 1000);
    assertThat(ExitSummary.of(new GpuMetrics(source), ledger.totals()))
        .containsSubsequence("(others)", "k40", "k12", "and 11 more");
  }

  @Test
  void runningTotalsAreSeenOnceAndAddToOtherLosses() {
    ledger.lostAtSource("background_wait", 2);
    ledger.lostAtSource("background_wait", 5);
    ledger.lostAtSource("heap_full", 0);
    ledger.seen(3);
    ledger.droppedQuietly(Loss.RING_FULL, 3);
    ledger.lostAtSource("ring_full", 1);
    ledger.leftOutAtSource(4);
    ledger.leftOutAtSource(10);

    assertThat(ledger.totals())
        .isEqualTo(
            new SpanLedger.Totals(19, 0, 10, Map.of("background_wait", 5L, "ring_full", 4L)));
  }
}
