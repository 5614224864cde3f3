package io.gpuspan.exporter.metrics;

import io.gpuspan.exporter.metrics.Histogram.Scale;
import io.gpuspan.hooks.record.Records;
import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Counts each record as it is drained. Only the drain thread may use it. */
public final class GpuMetrics {
  private static final int RECENT_FAILURES = 256;

  private interface Measurement {
    void take(Histogram point, long value);
  }

  final Series<Histogram> kernelDuration;
  final Series<Histogram> copyDuration;
  final Series<Histogram> copySize;
  final Series<Histogram> queueWait;
  final Series<Counter> memory;
  final Series<Counter> fallbacks;
  final Series<Counter> errors;

  private final IntFunction<@Nullable String> texts;
  private final Layer copyLayer;
  private final long[] parentsOfFailures = new long[RECENT_FAILURES];

  /** Without device records, copies are counted from their outermost api calls. */
  public GpuMetrics(IntFunction<@Nullable String> texts, boolean deviceLayer) {
    this.texts = texts;
    copyLayer = deviceLayer ? Layer.DEVICE : Layer.API;
    kernelDuration = histograms(Keys.KERNEL_NAME, Scale.SECONDS);
    copyDuration = histograms(Keys.COPY_DIRECTION, Scale.SECONDS);
    copySize = histograms(Keys.COPY_DIRECTION, Scale.BYTES);
    queueWait = histograms(null, Scale.SECONDS);
    memory = counters(null);
    fallbacks = counters(Keys.KERNEL_NAME);
    errors = counters(Keys.ERROR_TYPE);
  }

  public void count(long[] words, int at) {
    Layer layer = Records.layer(words, at);
    Operation operation = Records.operation(words, at);
    if (Records.error(words, at) != 0) {
      countFailure(words, at);
    }
    if (layer == Layer.JAVA) {
      if (Records.has(words, at, Records.FELL_BACK)) {
        fallbacks.point(key(Records.kernel(words, at), 0, 0)).value++;
      }
      return;
    }
    boolean copies = layer == copyLayer && operation == Operation.COPY;
    if (layer == Layer.DEVICE || (copies && !Records.hasNativeParent(words, at))) {
      measure(words, at, Histogram::add);
    }
    if (layer != Layer.DEVICE && operation != Operation.LAUNCH) {
      long change = Records.field(words, at, Records.MEMORY_CHANGE);
      if (change != Records.ABSENT) {
        memory.point(key(0, 0, Records.api(words, at))).value += change;
      }
    }
  }

  /** Offers a device record that was counted before, and is now being exported, as an exemplar. */
  public void exemplify(long[] words, int at, String traceId, long spanId, long epochNs) {
    measure(words, at, (point, value) -> point.exemplify(value, traceId, spanId, epochNs));
  }

  private void measure(long[] words, int at, Measurement measurement) {
    if (Records.error(words, at) != 0) {
      return;
    }
    int subject = 0;
    int device = 0;
    long bytes = Records.ABSENT;
    long wait = Records.ABSENT;
    for (int i = Records.fieldCount(words, at) - 1; i >= 0; i--) {
      long value = Records.valueAt(words, at, i);
      switch (Records.keyAt(words, at, i)) {
        case Records.KERNEL_NAME, Records.COPY_DIRECTION -> subject = (int) value;
        case Records.DEVICE_NAME -> device = (int) value;
        case Records.COPY_BYTES -> bytes = value;
        case Records.QUEUE_WAIT -> wait = value;
        default -> {}
      }
    }
    int api = Records.api(words, at);
    long key = key(subject, device, api);
    Operation operation = Records.operation(words, at);
    if (operation == Operation.COPY && bytes != Records.ABSENT) {
      measurement.take(copySize.point(key), bytes);
    }
    if (Records.layer(words, at) == Layer.DEVICE
        && (operation == Operation.LAUNCH || operation == Operation.COPY)) {
      Series<Histogram> durations = operation == Operation.COPY ? copyDuration : kernelDuration;
      measurement.take(durations.point(key), Records.end(words, at) - Records.start(words, at));
    }
    if (wait != Records.ABSENT) {
      measurement.take(queueWait.point(key(0, device, api)), wait);
    }
  }

  /** A failure climbs through the layers, innermost first. It counts once, where it began. */
  private void countFailure(long[] words, int at) {
    long id = Records.id(words, at);
    long parent = Records.parent(words, at);
    if (parentsOfFailures[Math.floorMod(id, RECENT_FAILURES)] != id) {
      errors.point(key(Records.error(words, at), 0, Records.api(words, at))).value++;
    }
    parentsOfFailures[Math.floorMod(parent, RECENT_FAILURES)] = parent;
  }

  /** A device name is a native string id, which fits in 24 bits. */
  private static long key(int subject, int device, int api) {
    return (long) subject << 32 | (device & 0xffffffL) << 8 | api;
  }

  private Attributes describe(long key, @Nullable AttributeKey<String> subject) {
    Attributes.Builder attributes = Attributes.builder();
    if (subject != null) {
      attributes.put(subject, texts.apply((int) (key >>> 32)));
    }
    attributes.put(Keys.DEVICE_NAME, texts.apply((int) key >>> 8));
    int api = (int) key & 0xff;
    return attributes.put(Keys.API, api == 0 ? null : Records.APIS.get(api)).build();
  }

  private Series<Histogram> histograms(@Nullable AttributeKey<String> subject, Scale scale) {
    return new Series<>(key -> describe(key, subject), labels -> new Histogram(labels, scale));
  }

  private Series<Counter> counters(@Nullable AttributeKey<String> subject) {
    return new Series<>(key -> describe(key, subject), Counter::new);
  }
}
