package io.gpuspan.exporter.metrics;

import static io.opentelemetry.sdk.metrics.data.AggregationTemporality.CUMULATIVE;

import io.gpuspan.exporter.otlp.SdkAttributes;
import io.gpuspan.exporter.otlp.SdkInternals;
import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.opentelemetry.sdk.metrics.data.HistogramData;
import io.opentelemetry.sdk.metrics.data.HistogramPointData;
import io.opentelemetry.sdk.metrics.data.LongPointData;
import io.opentelemetry.sdk.metrics.data.MetricData;
import io.opentelemetry.sdk.metrics.data.SumData;
import io.opentelemetry.sdk.resources.Resource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Names the metrics, and copies their present values into the SDK's form. */
public final class MetricSnapshot {
  private final List<MetricData> data = new ArrayList<>();
  private final Resource resource;
  private final long startNs;
  private final long nowNs;

  private MetricSnapshot(Resource resource, long startNs, long nowNs) {
    this.resource = resource;
    this.startNs = startNs;
    this.nowNs = nowNs;
  }

  /** Returns cumulative values between two times since the epoch. */
  public static List<MetricData> of(
      GpuMetrics gpu, SpanLedger.Totals spans, Resource resource, long startNs, long nowNs) {
    MetricSnapshot all = new MetricSnapshot(resource, startNs, nowNs);
    all.histogram("gpu.kernel.duration", "s", "Kernels' time on the device", gpu.kernelDuration);
    all.histogram("gpu.copy.duration", "s", "Copies' time on the device", gpu.copyDuration);
    all.histogram("gpu.copy.size", "By", "Size of copies", gpu.copySize);
    all.histogram("gpu.queue.wait", "s", "Time from enqueue to start", gpu.queueWait);
    all.sum("gpu.memory.allocated", "By", "Allocated and not yet freed", all.points(gpu.memory));
    all.sum("gpu.fallbacks", "{call}", "Kernels run on Java threads", all.points(gpu.fallbacks));
    all.sum("gpu.errors", "{call}", "Failed calls and commands", all.points(gpu.errors));
    all.sum("gpuspan.dropped", "{span}", "Spans lost", all.points("reason", spans.dropped()));
    Map<String, Long> outcomes =
        Map.of(
            "seen", spans.seen(), "exported", spans.exported(), "sampled_out", spans.sampledOut());
    all.sum("gpuspan.spans", "{span}", "Spans by outcome", all.points("outcome", outcomes));
    return all.data;
  }

  private void histogram(String name, String unit, String description, Series<Histogram> series) {
    List<HistogramPointData> points =
        series.points().stream().map(point -> point.snapshot(startNs, nowNs)).toList();
    if (!points.isEmpty()) {
      HistogramData values = HistogramData.create(CUMULATIVE, points);
      data.add(SdkInternals.histogram(resource, name, description, unit, values));
    }
  }

  private void sum(String name, String unit, String description, List<LongPointData> points) {
    if (!points.isEmpty()) {
      boolean monotonic = !unit.equals("By"); // memory is freed again; counts only grow
      SumData<LongPointData> values = SumData.createLongSumData(monotonic, CUMULATIVE, points);
      data.add(SdkInternals.sum(resource, name, description, unit, values));
    }
  }

  private List<LongPointData> points(Series<Counter> series) {
    return series.points().stream().map(point -> point(point.attributes, point.value)).toList();
  }

  private List<LongPointData> points(String attribute, Map<String, Long> values) {
    AttributeKey<String> key = AttributeKey.stringKey(attribute);
    return values.entrySet().stream()
        .map(
            entry -> point(Attributes.builder().put(key, entry.getKey()).build(), entry.getValue()))
        .toList();
  }

  private LongPointData point(Attributes attributes, long value) {
    return LongPointData.create(startNs, nowNs, SdkAttributes.toSdk(attributes), value);
  }
}
