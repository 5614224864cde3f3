package io.gpuspan.exporter.metrics;

import io.gpuspan.model.Attributes;

/** One point of a sum. */
final class Counter {
  final Attributes attributes;
  long value;

  Counter(Attributes attributes) {
    this.attributes = attributes;
  }
}
