package io.gpuspan.tools.report.tables;

import static io.gpuspan.tools.report.figures.Column.CALL;
import static io.gpuspan.tools.report.figures.Column.COUNT;
import static io.gpuspan.tools.report.figures.Column.DEVICE_INDEX;
import static io.gpuspan.tools.report.figures.Column.LIVE;
import static io.gpuspan.tools.report.figures.Column.ON_DEVICE;
import static io.gpuspan.tools.report.figures.Column.PEAK;
import static io.gpuspan.tools.report.figures.Column.PROCESS;
import static io.gpuspan.tools.report.figures.Column.SITE;

import io.gpuspan.model.Layer;
import io.gpuspan.tools.report.figures.BoundedGroups;
import io.gpuspan.tools.report.figures.SourceLine;
import io.gpuspan.tools.report.spans.Holding;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.spans.Sees;
import io.gpuspan.tools.report.spans.TracedProcess;
import io.gpuspan.tools.report.tables.Table.Row;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One row for each line that held memory at the end, as far as the input tells. */
@Sees(Layer.BATCH)
public final class MemoryTable implements TableBuilder {
  private record Key(TracedProcess run, @Nullable SourceLine site, Holding.Kind kind) {}

  private static final class Latest {
    long at = Long.MIN_VALUE;
    @Nullable Holding held;
  }

  private final BoundedGroups<Key, Latest> lines = new BoundedGroups<>(Latest::new);

  /** Only a recorder has all the lines, and at one moment. */
  @Override
  public void accept(ReportSpan span) {
    Holding held = span.holding;
    if (held != null && held.bytes() > 0 && span.run.isFromRecorder) {
      Latest latest = lines.of(new Key(span.run, span.origin.site(), held.kind()));
      if (span.endNs > latest.at) {
        latest.at = span.endNs;
        latest.held = held;
      }
    }
  }

  @Override
  public Table finish(List<String> notes) {
    TableBuilder.noteOverflow(lines, "lines that hold memory", notes);
    return Table.of(
        "memory",
        "Live memory",
        List.of(SITE, CALL, PROCESS, ON_DEVICE, DEVICE_INDEX, COUNT, LIVE, PEAK),
        lines.entries().stream()
            .map(entry -> row(entry.getKey(), Objects.requireNonNull(entry.getValue().held))));
  }

  private static Row row(Key key, Holding held) {
    return new Row()
        .with(SITE, key.site())
        .with(CALL, key.kind().function())
        .with(PROCESS, key.run().name)
        .with(ON_DEVICE, key.kind().device().name())
        .with(DEVICE_INDEX, key.kind().device().index())
        .with(COUNT, held.count())
        .with(LIVE, held.bytes())
        .with(PEAK, held.peakBytes());
  }
}
