package io.gpuspan.tools.report.tables;

import static io.gpuspan.tools.report.figures.Column.BANDWIDTH;
import static io.gpuspan.tools.report.figures.Column.BYTES;
import static io.gpuspan.tools.report.figures.Column.COUNT;
import static io.gpuspan.tools.report.figures.Column.COUNTERS;
import static io.gpuspan.tools.report.figures.Column.KERNEL;
import static io.gpuspan.tools.report.figures.Column.MAX;
import static io.gpuspan.tools.report.figures.Column.MEASURED_ON;
import static io.gpuspan.tools.report.figures.Column.P50;
import static io.gpuspan.tools.report.figures.Column.P99;
import static io.gpuspan.tools.report.figures.Column.QUEUE_WAIT;
import static io.gpuspan.tools.report.figures.Column.SITE;
import static io.gpuspan.tools.report.figures.Column.TOTAL;

import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import io.gpuspan.tools.report.figures.BoundedGroups;
import io.gpuspan.tools.report.figures.Column;
import io.gpuspan.tools.report.metrics.RunMetrics;
import io.gpuspan.tools.report.spans.ExampleSpan;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.spans.Sees;
import io.gpuspan.tools.report.spans.TimingSource;
import io.gpuspan.tools.report.tables.Table.Row;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One row for each kernel: its launches, and the copies that serve it. */
@Sees(
    value = {Layer.BATCH, Layer.JAVA, Layer.API, Layer.DEVICE},
    feeds = true)
public final class KernelTable implements TableBuilder {
  private final RunMetrics metrics;
  private final BoundedGroups<String, Kernel> kernels = new BoundedGroups<>(Kernel::new);

  private static final class Kernel {
    final BestTiming launches = new BestTiming();
    final DeviceUse copies = new DeviceUse();
    final ExampleSpan site = new ExampleSpan();
    boolean didNotFinish;
  }

  public KernelTable(RunMetrics metrics) {
    this.metrics = metrics;
  }

  @Override
  public void accept(ReportSpan span) {
    if (span.kernel != null && span.incident != null) {
      kernels.of(span.kernel).didNotFinish = true;
      return;
    }
    TimingSource vantage = TimingSource.of(span);
    if (span.kernel == null || vantage == null) {
      return;
    }
    if (span.is(Layer.DEVICE, Operation.COPY)) {
      kernels.of(span.kernel).copies.add(span);
    } else if (span.operation == Operation.LAUNCH
        && (span.error == null || span.fallback != null)) {
      Kernel kernel = kernels.of(span.kernel);
      kernel.launches.add(span, vantage);
      kernel.site.add(span);
    }
  }

  @Override
  public Table finish(List<String> notes) {
    TableBuilder.noteOverflow(kernels, "kernels", notes);
    Map<String, Row> rows = new LinkedHashMap<>();
    for (Map.Entry<String, Kernel> entry : kernels.entries()) {
      if (!entry.getValue().launches.isEmpty()) {
        rows.put(entry.getKey(), row(entry));
      }
    }
    metrics
        .by(RunMetrics.KERNELS, Keys.KERNEL_NAME)
        .forEach(
            (name, all) -> {
              Row row = rows.computeIfAbsent(ReportSpan.clip(name), k -> new Row().with(KERNEL, k));
              if (row.withAll(all).get(Column.WITH_SPANS) != null) {
                row.without(BYTES, COUNTERS); // These sums would be of the kept launches alone.
              }
            });
    return Table.of(
        "kernels",
        "Kernels",
        List.of(
            KERNEL,
            SITE,
            MEASURED_ON,
            COUNT,
            Column.WITH_SPANS,
            TOTAL,
            Column.MEAN,
            P50,
            P99,
            MAX,
            QUEUE_WAIT,
            BYTES,
            BANDWIDTH,
            COUNTERS),
        rows.values().stream());
  }

  private static Row row(Map.Entry<String, Kernel> entry) {
    Kernel kernel = entry.getValue();
    Row row = new Row().with(KERNEL, entry.getKey()).with(SITE, kernel.site.site());
    kernel.copies.fillCopies(kernel.launches.fill(row));
    // The microseconds of its launch call would pass for the time of a kernel that hung.
    boolean misleads = kernel.didNotFinish && !Layer.DEVICE.label().equals(row.get(MEASURED_ON));
    return misleads ? row.without(TOTAL, P50, P99, MAX) : row;
  }
}
