package io.gpuspan.exporter.metrics;

import io.gpuspan.hooks.record.MetricPoint;
import io.gpuspan.hooks.record.MetricPoint.Metric;
import io.gpuspan.model.Notices;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** The table that {@code summary=true} prints at exit. */
public final class ExitSummary {
  private static final int MAX_ROWS = 30;

  private final StringBuilder text = new StringBuilder();
  private final GpuMetrics metrics;

  private ExitSummary(GpuMetrics metrics) {
    this.metrics = metrics;
  }

  public static String of(GpuMetrics metrics, SpanLedger.Totals spans) {
    ExitSummary summary = new ExitSummary(metrics);
    summary.line("gpuspan: time on the device, sampled or not");
    summary.line("%10s %12s %12s %12s  %s", "count", "total ms", "mean us", "max us", "name");
    summary.rows(metrics.points(Metric.KERNEL_DURATION), "");
    summary.rows(metrics.points(Metric.COPY_DURATION), "copy ");
    for (MetricPoint point : metrics.points(Metric.FALLBACKS)) {
      String kernel = summary.name(point);
      summary.line("%10d %38s  %s", point.count(), "fell back to Java threads", kernel);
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

  private void rows(List<MetricPoint> points, String prefix) {
    points.stream()
        .sorted(Comparator.comparingDouble(point -> -point.sum()))
        .limit(MAX_ROWS)
        .forEach(
            point ->
                line(
                    "%10d %12.3f %12.1f %12.1f  %s",
                    point.count(),
                    point.sum() / 1e6,
                    point.sum() / 1e3 / point.count(),
                    point.max() / 1e3,
                    prefix + name(point)));
    if (points.size() > MAX_ROWS) {
      line("%10s and %d more", "", points.size() - MAX_ROWS);
    }
  }

  private String name(MetricPoint point) {
    return Notices.printable(Objects.requireNonNullElse(metrics.subject(point), "(others)"));
  }

  @SuppressWarnings("AnnotateFormatMethod") // the annotation would be a dependency
  private void line(String format, Object... values) {
    text.append(String.format(Locale.ROOT, format, values)).append(System.lineSeparator());
  }
}
