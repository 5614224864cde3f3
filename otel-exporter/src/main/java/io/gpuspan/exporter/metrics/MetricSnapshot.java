package io.gpuspan.exporter.metrics;

import io.gpuspan.exporter.otlp.MetricRequest;
import io.gpuspan.exporter.otlp.MetricRequest.Kind;
import io.gpuspan.exporter.otlp.Series;
import io.gpuspan.hooks.flight.BusyQueue;
import io.gpuspan.hooks.flight.Device;
import io.gpuspan.hooks.flight.FlightFile;
import io.gpuspan.hooks.flight.Holdup;
import io.gpuspan.hooks.flight.Outstanding;
import io.gpuspan.hooks.flight.Owner;
import io.gpuspan.hooks.record.MetricPoint;
import io.gpuspan.hooks.record.MetricPoint.Metric;
import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Keys;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Names the metrics, and copies their present values. */
public final class MetricSnapshot {
  private static final String GROWING = "Held by a line that keeps growing";
  private static final int MAX_LINES = 100;

  private final Map<MetricRequest.Metric, Map<Attributes, Series>> data = new LinkedHashMap<>();
  private final GpuMetrics gpu;
  private final Exemplars exemplars;
  private final long startNs;

  /** The values are cumulative from a time since the epoch. */
  public MetricSnapshot(GpuMetrics gpu, Exemplars exemplars, long startNs) {
    this.gpu = gpu;
    this.exemplars = exemplars;
    this.startNs = startNs;
  }

  public Map<MetricRequest.Metric, Map<Attributes, Series>> with(SpanLedger.Totals spans) {
    histogram("gpu.kernel.duration", "s", "Kernels' time on the device", Metric.KERNEL_DURATION);
    histogram("gpu.copy.duration", "s", "Copies' time on the device", Metric.COPY_DURATION);
    histogram("gpu.copy.size", "By", "Size of copies", Metric.COPY_SIZE);
    histogram("gpu.queue.wait", "s", "Time from enqueue to start", Metric.WAIT_DURATION);
    histogram("gpu.queue.contention", "s", "Of that, time behind others' work", Metric.CONTENTION);
    histogram("gpu.wait.duration", "s", "Time that calls were blocked in waits", Metric.BLOCKED);
    histogram("gpu.build.duration", "s", "Time that builds took", Metric.BUILD_DURATION);
    histogram(
        "gpu.method.duration", "s", "Time in libraries' and named methods", Metric.METHOD_DURATION);
    String busy = "Time in which a device had any of this process's work running";
    sum("gpu.device.busy_time", "s", busy, Metric.BUSY);
    sum("gpu.memory.allocated", "By", "Allocated and not yet freed", Metric.ALLOCATED);
    sum("gpu.fallbacks", "{call}", "Kernels run on Java threads", Metric.FALLBACKS);
    sum("gpu.errors", "{call}", "Failed calls and commands", Metric.ERRORS);
    spans("gpuspan.dropped", "Spans lost", "reason", spans.dropped());
    Map<String, Long> outcomes =
        Map.of(
            "seen", spans.seen(), "exported", spans.exported(), "sampled_out", spans.sampledOut());
    spans("gpuspan.spans", "Spans by outcome", "outcome", outcomes);
    return data;
  }

  public void add(RequesterTotals requesters) {
    var launches =
        new MetricRequest.Metric(
            "gpu.request.launches", Kind.COUNTER, "{launch}", "Launches, by request and key");
    var time =
        new MetricRequest.Metric(
            "gpu.request.device_time", Kind.COUNTER, "s", "Time on devices, by request and key");
    requesters
        .read()
        .forEach(
            (labels, total) -> {
              add(launches, labels, total.launches());
              add(time, labels, Buckets.SECONDS.inUnits(total.ns()));
            });
  }

  /** Adds the gauges of what the flight recorder shows, at a time on its clock. */
  public void add(FlightFile file, long now) {
    var outstanding = gauge("gpu.operations.in_flight", "{operation}", "Enqueued and not finished");
    var usage = gauge("gpu.memory.usage", "By", "Live memory on a device");
    var peak = gauge("gpu.memory.peak", "By", "The most that has been live on a device");
    for (Device device : file.devices()) {
      add(outstanding, labels(device), 0L);
      add(usage, labels(device), device.bytes());
      add(peak, labels(device), device.peakBytes());
    }
    Outstanding work = Outstanding.of(file, now);
    for (BusyQueue queue : work.queues()) {
      add(outstanding, labels(queue.device()), queue.count());
    }
    long stalls = work.stalls().size();
    add(gauge("gpu.stalls", "{stall}", "Stalls going on"), Attributes.empty(), stalls);
    long oldest = work.knownUnfinished().stream().mapToLong(Holdup::since).reduce(now, Math::min);
    add(
        gauge("gpu.operations.oldest_age", "s", "Age of the oldest unfinished call or command"),
        Attributes.empty(),
        Buckets.SECONDS.inUnits((double) (now - oldest)));
    var memory = gauge("gpu.memory.growing", "By", GROWING);
    var objects = gauge("gpu.objects.growing", "{object}", GROWING);
    for (Owner owner : file.remarkableOwners(false)) {
      if (owner.isGrowing()) {
        add(owner.isMemory() ? memory : objects, owner.labels().build(), owner.amount());
      }
    }
    var held = gauge("gpu.memory.held", "By", "Live memory by the line that allocated it");
    int lines = 0;
    for (Owner owner : file.owners(false)) { // those that hold most come first
      if (owner.isMemory() && owner.peakBytes() > 0) {
        add(held, lines++ < MAX_LINES ? owner.labels().build() : otherLines(owner), owner.bytes());
      }
    }
  }

  /** A library's memory lies within the runtime's, so the types must not add up. */
  private static Attributes otherLines(Owner owner) {
    String type = owner.isOfLibrary() ? owner.type() : null;
    return GpuMetrics.OVERFLOW.toBuilder().put(Keys.OBJECT_TYPE, type).build();
  }

  private static MetricRequest.Metric gauge(String name, String unit, String description) {
    return new MetricRequest.Metric(name, Kind.GAUGE, unit, description);
  }

  private static Attributes labels(@Nullable Device device) {
    return device == null ? Attributes.empty() : device.addTo(Attributes.builder()).build();
  }

  private void histogram(String name, String unit, String description, Metric counted) {
    Buckets buckets = Buckets.of(counted);
    for (MetricPoint point : gpu.points(counted)) {
      Kind kind = point.exponential() == null ? Kind.HISTOGRAM : Kind.EXPONENTIAL_HISTOGRAM;
      Series.Histogram histogram =
          new Series.Histogram(
              buckets.inUnits((double) point.min()),
              buckets.inUnits((double) point.max()),
              buckets.boundsInUnits(),
              Arrays.copyOf(point.buckets(), buckets.count()),
              point.exponential(),
              exemplars.of(point));
      seriesOf(new MetricRequest.Metric(name, kind, unit, description))
          .put(gpu.labels(point), new Series(startNs, buckets.inUnits(point.sum()), histogram));
    }
  }

  private void sum(String name, String unit, String description, Metric counted) {
    Kind kind = counted == Metric.ALLOCATED ? Kind.UP_DOWN_COUNTER : Kind.COUNTER;
    for (MetricPoint point : gpu.points(counted)) {
      Number value =
          switch (counted) {
            case BUSY -> (Number) Buckets.SECONDS.inUnits(point.sum());
            case ALLOCATED -> (Number) (long) point.sum();
            default -> (Number) point.count();
          };
      add(new MetricRequest.Metric(name, kind, unit, description), gpu.labels(point), value);
    }
  }

  private void spans(String name, String description, String label, Map<String, Long> counts) {
    var metric = new MetricRequest.Metric(name, Kind.COUNTER, "{span}", description);
    AttributeKey<String> key = AttributeKey.stringKey(label);
    counts.forEach(
        (value, count) -> add(metric, Attributes.builder().put(key, value).build(), count));
  }

  /** Values of equal labels add up, such as those of the queues of one device. */
  private void add(MetricRequest.Metric metric, Attributes labels, Number value) {
    Series before = seriesOf(metric).get(labels);
    Number sum = before == null ? value : plus(before.value(), value);
    seriesOf(metric).put(labels, new Series(startNs, sum, null));
  }

  private static Number plus(Number a, Number b) {
    return a instanceof Long whole
        ? (Number) (whole + b.longValue())
        : (Number) (a.doubleValue() + b.doubleValue());
  }

  private Map<Attributes, Series> seriesOf(MetricRequest.Metric metric) {
    return data.computeIfAbsent(metric, unseen -> new LinkedHashMap<>());
  }
}
