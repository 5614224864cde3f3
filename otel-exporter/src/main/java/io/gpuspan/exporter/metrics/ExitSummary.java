package io.gpuspan.exporter.metrics;

import io.gpuspan.model.AttributeKey;
import io.gpuspan.model.Attributes;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Notices;
import java.util.Comparator;
import java.util.Locale;
import java.util.Objects;

/** The table that {@code summary=true} prints at exit. */
public final class ExitSummary {
  private static final int MAX_ROWS = 30;

  private final StringBuilder text = new StringBuilder();

  private ExitSummary() {}

  public static String of(GpuMetrics metrics, SpanLedger.Totals spans) {
    ExitSummary summary = new ExitSummary();
    summary.line("gpuspan: time on the device, sampled or not");
    summary.line("%10s %12s %12s %12s  %s", "count", "total ms", "mean us", "max us", "name");
    summary.rows(metrics.kernelDuration, Keys.KERNEL_NAME, "");
    summary.rows(metrics.copyDuration, Keys.COPY_DIRECTION, "copy ");
    for (Counter point : metrics.fallbacks.points()) {
      String kernel = name(point.attributes, Keys.KERNEL_NAME);
      summary.line("%10d %38s  %s", point.value, "fell back to Java threads", kernel);
    }
    summary.line(
        "spans: %d seen = %d exported + %d sampled out + %d dropped%s",
        spans.seen(),
        spans.exported(),
        spans.sampledOut(),
        spans.droppedInAll(),
        spans.dropped().isEmpty() ? "" : " " + spans.dropped());
    return summary.text.toString();
  }

  private void rows(Series<Histogram> series, AttributeKey<String> subject, String prefix) {
    series.points().stream()
        .sorted(Comparator.comparingLong(point -> -point.sum))
        .limit(MAX_ROWS)
        .forEach(
            point ->
                line(
                    "%10d %12.3f %12.1f %12.1f  %s",
                    point.count,
                    point.sum / 1e6,
                    point.sum / 1e3 / point.count,
                    point.max / 1e3,
                    prefix + name(point.attributes, subject)));
    if (series.points().size() > MAX_ROWS) {
      line("%10s and %d more", "", series.points().size() - MAX_ROWS);
    }
  }

  private static String name(Attributes attributes, AttributeKey<String> key) {
    return Notices.printable(Objects.requireNonNullElse(attributes.get(key), "(others)"));
  }

  @SuppressWarnings("AnnotateFormatMethod") // the annotation would be a dependency
  private void line(String format, Object... values) {
    text.append(String.format(Locale.ROOT, format, values)).append(System.lineSeparator());
  }
}
