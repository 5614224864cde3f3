package io.gpuspan.exporter.metrics;

import io.gpuspan.exporter.otlp.Series.Exemplar;
import io.gpuspan.hooks.record.MetricPoint;
import io.gpuspan.hooks.record.MetricPoint.Metric;
import io.gpuspan.hooks.record.Record;
import io.gpuspan.model.Operation;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The latest kept span in each bucket of each histogram. */
public final class Exemplars {
  private final Map<Metric, Map<Long, @Nullable Exemplar[]>> series = new EnumMap<>(Metric.class);

  /** Offers a device record that is being exported. */
  public synchronized void offer(Record work, String traceId, long spanId, long epochNs) {
    if (work.error() != 0) {
      return;
    }
    boolean copies = work.operation() == Operation.COPY;
    int subject = work.stringField(copies ? Record.COPY_DIRECTION : Record.KERNEL_NAME);
    int device = work.stringField(Record.DEVICE_IDENTITY);
    long key = key(subject, device, work.api());
    if (copies || work.operation() == Operation.LAUNCH) {
      Metric metric = copies ? Metric.COPY_DURATION : Metric.KERNEL_DURATION;
      put(metric, key, work.end() - work.start(), traceId, spanId, epochNs);
    }
    if (copies) {
      put(Metric.COPY_SIZE, key, work.field(Record.COPY_BYTES), traceId, spanId, epochNs);
    }
    long wait = work.field(Record.QUEUE_WAIT);
    put(Metric.WAIT_DURATION, key(0, device, work.api()), wait, traceId, spanId, epochNs);
  }

  synchronized List<Exemplar> of(MetricPoint point) {
    long key = key(point.subject(), point.device(), point.api());
    @Nullable Exemplar[] buckets = series.getOrDefault(point.metric(), Map.of()).get(key);
    return buckets == null ? List.of() : Arrays.stream(buckets).filter(Objects::nonNull).toList();
  }

  private void put(Metric metric, long key, long value, String traceId, long spanId, long epochNs) {
    if (value < 0) { // not measured
      return;
    }
    Map<Long, @Nullable Exemplar[]> ofMetric = series.computeIfAbsent(metric, m -> new HashMap<>());
    @Nullable Exemplar[] buckets = ofMetric.get(key);
    if (buckets == null && ofMetric.size() < MetricPoint.SERIES_LIMIT) {
      buckets = new Exemplar[MetricPoint.BUCKETS];
      ofMetric.put(key, buckets);
    }
    if (buckets != null) {
      Buckets scale = Buckets.of(metric);
      buckets[scale.indexOf(value)] =
          new Exemplar(traceId, spanId, epochNs, scale.inUnits((double) value));
    }
  }

  /** A device's identity is a native string id, which fits in 24 bits. */
  private static long key(int subject, int device, int api) {
    return (long) subject << 32 | (device & 0xffffffL) << 8 | api;
  }
}
