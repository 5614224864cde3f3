package io.gpuspan.tools.compare;

import io.gpuspan.tools.report.figures.BoundedGroups;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;

/** A run's work, as its spans, its profile or its metrics tell it. */
final class Source {
  /** The most detailed comes first. */
  enum Kind {
    SPANS,
    PROFILE,
    METRICS,
    /** The spans are a sample, and nothing makes up for that. */
    NONE;

    String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  final Kind kind;
  final Map<String, Measure> kernels = new LinkedHashMap<>();
  final Map<String, Measure> copies = new LinkedHashMap<>();
  final Map<Line, Line.Times> lines = new LinkedHashMap<>();
  boolean isFull;

  Source(Kind kind) {
    this.kind = kind;
  }

  Measure kernel(String name) {
    return row(kernels, name, Measure::new);
  }

  Measure copy(String direction) {
    return row(copies, direction, Measure::new);
  }

  Line.Times line(Line line) {
    return row(lines, line, Line.Times::new);
  }

  /** Past the limit it returns a row that nobody reads. */
  private <K, V> V row(Map<K, V> rows, K key, Supplier<V> maker) {
    if (rows.size() >= BoundedGroups.LIMIT && !rows.containsKey(key)) {
      isFull = true;
      return maker.get();
    }
    return rows.computeIfAbsent(key, unseen -> maker.get());
  }
}
