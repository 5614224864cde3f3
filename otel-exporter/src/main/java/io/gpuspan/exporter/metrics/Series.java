package io.gpuspan.exporter.metrics;

import io.gpuspan.hooks.record.LongMap;
import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** One metric's points, by a key packed from record ids. Keys past the limit share one point. */
final class Series<P> {
  static final int LIMIT = 500;

  private static final Attributes OVERFLOW =
      Attributes.builder().put(AttributeKey.booleanKey("otel.metric.overflow"), true).build();

  private final LongMap<P> byKey = new LongMap<>();
  private final List<P> points = new ArrayList<>();
  private final LongFunction<Attributes> describe;
  private final Function<Attributes, P> create;
  private @Nullable P overflow;

  Series(LongFunction<Attributes> describe, Function<Attributes, P> create) {
    this.describe = describe;
    this.create = create;
  }

  P point(long key) {
    P point = byKey.get(key);
    return point != null ? point : add(key);
  }

  private P add(long key) {
    if (overflow != null) {
      return overflow;
    }
    boolean full = byKey.size() == LIMIT;
    P point = create.apply(full ? OVERFLOW : describe.apply(key));
    points.add(point);
    if (full) {
      overflow = point;
    } else {
      byKey.put(key, point);
    }
    return point;
  }

  List<P> points() {
    return points;
  }
}
