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

import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import io.gpuspan.tools.report.figures.BoundedGroups;
import io.gpuspan.tools.report.figures.Column;
import io.gpuspan.tools.report.figures.SourceLine;
import io.gpuspan.tools.report.spans.ExampleSpan;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.spans.Sees;
import io.gpuspan.tools.report.spans.TimingSource;
import io.gpuspan.tools.report.tables.Table.Row;
import io.gpuspan.tools.report.totals.AllWork;
import io.gpuspan.tools.report.totals.Totals;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One row for each kernel: its launches, and the copies that serve it. */
@Sees(
    value = {Layer.BATCH, Layer.JAVA, Layer.API, Layer.DEVICE},
    feeds = true)
public final class KernelTable implements TableBuilder {
  private final AllWork allWork;
  private final BoundedGroups<String, Kernel> kernels = new BoundedGroups<>(Kernel::new);
  private long hungSinceNs = Long.MAX_VALUE;

  private static final class Kernel {
    final BestTiming launches = new BestTiming();
    final DeviceUse copies = new DeviceUse();
    final ExampleSpan site = new ExampleSpan();
    boolean didNotFinish;
  }

  public KernelTable(AllWork allWork) {
    this.allWork = allWork;
  }

  @Override
  public void accept(ReportSpan span) {
    if (span.isUnfinished) {
      hungSinceNs = Math.min(hungSinceNs, span.startNs);
    }
    if (span.kernel != null && span.incident != null) {
      kernels.of(span.kernel).didNotFinish = true;
      return;
    }
    TimingSource source = TimingSource.of(span);
    if (span.kernel == null || source == null) {
      return;
    }
    if (span.is(Layer.DEVICE, Operation.COPY)) {
      kernels.of(span.kernel).copies.add(span);
    } else if (span.operation == Operation.LAUNCH
        && (span.error == null || span.fallback != null)) {
      Kernel kernel = kernels.of(span.kernel);
      kernel.launches.add(span, source);
      kernel.site.add(span);
    }
  }

  @Override
  public Table finish(List<String> notes) {
    TableBuilder.noteOverflow(kernels, "kernels", notes);
    if (kernels.values().stream().anyMatch(kernel -> kernel.launches.lacksCounters())) {
      notes.add(
          "Only the first "
              + DeviceUse.MAX_COUNTERS
              + " counters of a kernel are listed. convert --to csv writes them all.");
    }
    Stream<Row> rows =
        new Overlay<>(allWork, kernels, name -> new Row().with(KERNEL, name), this::fill)
            .add(all -> all.bySubject(Operation.LAUNCH, null), Overlay::fillCommands)
            .add(KernelTable::costliestLines, (site, row) -> row.with(SITE, site))
            .rows()
            .filter(row -> row.get(COUNT) != null || row.get(Column.WITH_SPANS) != null);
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
            Column.MARGIN,
            Column.MEAN,
            P50,
            P99,
            MAX,
            QUEUE_WAIT,
            BYTES,
            BANDWIDTH,
            COUNTERS),
        rows);
  }

  private void fill(Kernel kernel, Row row) {
    kernel.launches.fill(row, kernel.didNotFinish ? Long.MIN_VALUE : hungSinceNs);
    kernel.copies.fillCopies(row.with(SITE, kernel.site.site()));
  }

  private static Map<String, SourceLine> costliestLines(Totals all) {
    Map<String, SourceLine> lines = new HashMap<>();
    all
        .workByLine(
            key ->
                key.isLaunch() && key.site() != null ? Map.entry(key.subject(), key.site()) : null)
        .entrySet()
        .stream()
        .sorted(Comparator.comparingLong(line -> line.getValue().ns()))
        .forEach(line -> lines.put(line.getKey().getKey(), line.getKey().getValue()));
    return lines;
  }
}
