package io.gpuspan.exporter.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuspan.model.Attributes;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricMetadata;
import io.prometheus.metrics.model.snapshots.PrometheusNaming;
import io.prometheus.metrics.model.snapshots.Unit;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Names metrics and labels as Prometheus does when it receives them as OTLP, so that one set of
 * rules and one dashboard serve both ways.
 */
final class Names {
  private Names() {}

  /** The formats add a counter's {@code _total}. A unit such as <code>{call}</code> is left out. */
  static MetricMetadata metric(String name, String unit, String description) {
    Unit suffix =
        switch (unit) {
          case "s" -> Unit.SECONDS;
          case "By" -> Unit.BYTES;
          default -> null;
        };
    String plain = PrometheusNaming.prometheusName(name);
    return new MetricMetadata(suffix == null ? plain : plain + "_" + suffix, description, suffix);
  }

  /** The values of keys that come to share a name are joined. An empty value is no label. */
  static Labels labels(Attributes attributes) {
    Map<String, String> byKey = new TreeMap<>();
    attributes.forEach((key, value) -> byKey.put(key.name(), asWritten(value.toString())));
    Map<String, String> byName = new TreeMap<>();
    byKey.forEach(
        (key, value) -> {
          if (!key.isEmpty() && !value.isEmpty()) {
            byName.merge(label(key), value, (first, second) -> first + ";" + second);
          }
        });
    return Labels.of(List.copyOf(byName.keySet()), List.copyOf(byName.values()));
  }

  /** The prefix is for a name that starts with a digit, or may be one of Prometheus's own. */
  private static String label(String key) {
    String name = PrometheusNaming.prometheusName("key_" + key).replace(':', '_');
    String bare = name.substring("key_".length());
    if (bare.startsWith("_")) {
      return "key" + bare;
    }
    return Character.isDigit(bare.charAt(0)) ? name : bare;
  }

  /** Half a surrogate pair becomes a question mark, which can make two values one. */
  private static String asWritten(String value) {
    return new String(value.getBytes(UTF_8), UTF_8);
  }
}
