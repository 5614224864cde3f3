package io.gpuspan.exporter.metrics;

import io.gpuspan.exporter.otlp.SdkAttributes;
import io.gpuspan.exporter.otlp.SdkInternals;
import io.gpuspan.model.Attributes;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.SpanId;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.sdk.metrics.data.DoubleExemplarData;
import io.opentelemetry.sdk.metrics.data.HistogramPointData;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One point of a histogram, with the latest kept span of each bucket as its exemplar. */
final class Histogram {
  /** The buckets and the unit. */
  static final class Scale {
    /** From 1 µs to 50 s in steps of 1, 2, 5. */
    static final Scale SECONDS =
        new Scale(
            LongStream.iterate(1000, ns -> ns * 10)
                .limit(8)
                .flatMap(ns -> LongStream.of(ns, 2 * ns, 5 * ns)),
            1e9);

    /** From 64 bytes to 16 GiB in steps of 4. */
    static final Scale BYTES = new Scale(LongStream.iterate(64, n -> n * 4).limit(15), 1);

    private final long[] bounds;
    private final double perUnit;
    private final List<Double> boundsInUnits;

    private Scale(LongStream bounds, double perUnit) {
      this.bounds = bounds.toArray();
      this.perUnit = perUnit;
      boundsInUnits = Arrays.stream(this.bounds).mapToObj(bound -> bound / perUnit).toList();
    }

    private int bucket(long value) {
      int found = Arrays.binarySearch(bounds, value);
      return found >= 0 ? found : -found - 1;
    }
  }

  private record Exemplar(String traceId, long spanId, long epochNs, long value) {}

  final Attributes attributes;
  private final Scale scale;
  private final long[] counts;
  private final @Nullable Exemplar[] exemplars;
  long count;
  long sum;
  long min = Long.MAX_VALUE;
  long max;

  Histogram(Attributes attributes, Scale scale) {
    this.attributes = attributes;
    this.scale = scale;
    counts = new long[scale.bounds.length + 1];
    exemplars = new Exemplar[counts.length];
  }

  void add(long value) {
    counts[scale.bucket(value)]++;
    count++;
    sum += value;
    min = Math.min(min, value);
    max = Math.max(max, value);
  }

  void exemplify(long value, String traceId, long spanId, long epochNs) {
    int bucket = scale.bucket(value);
    Exemplar present = exemplars[bucket];
    if (present == null || !present.traceId.equals(traceId)) {
      exemplars[bucket] = new Exemplar(traceId, spanId, epochNs, value);
    }
  }

  HistogramPointData snapshot(long startEpochNs, long epochNs) {
    List<DoubleExemplarData> examples = new ArrayList<>();
    for (Exemplar exemplar : exemplars) {
      if (exemplar != null) {
        examples.add(
            DoubleExemplarData.create(
                SdkAttributes.toSdk(Attributes.empty()),
                exemplar.epochNs,
                SpanContext.create(
                    exemplar.traceId,
                    SpanId.fromLong(exemplar.spanId),
                    TraceFlags.getSampled(),
                    TraceState.getDefault()),
                exemplar.value / scale.perUnit));
      }
    }
    return SdkInternals.withExemplars(
        HistogramPointData.create(
            startEpochNs,
            epochNs,
            SdkAttributes.toSdk(attributes),
            sum / scale.perUnit,
            /* hasMin= */ true,
            min / scale.perUnit,
            /* hasMax= */ true,
            max / scale.perUnit,
            scale.boundsInUnits,
            Arrays.stream(counts).boxed().toList()),
        examples);
  }
}
