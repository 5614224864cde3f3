package io.gpuspan.tools.report.tables;

import static io.gpuspan.tools.report.figures.Column.CALL;
import static io.gpuspan.tools.report.figures.Column.COUNT;
import static io.gpuspan.tools.report.figures.Column.DEVICE_INDEX;
import static io.gpuspan.tools.report.figures.Column.LIVE;
import static io.gpuspan.tools.report.figures.Column.ON_DEVICE;
import static io.gpuspan.tools.report.figures.Column.PEAK;
import static io.gpuspan.tools.report.figures.Column.PROCESS;
import static io.gpuspan.tools.report.figures.Column.SITE;

import io.gpuspan.model.DeviceIdentity;
import io.gpuspan.model.Layer;
import io.gpuspan.model.profile.Interval;
import io.gpuspan.tools.report.figures.BoundedGroups;
import io.gpuspan.tools.report.figures.SourceLine;
import io.gpuspan.tools.report.spans.Holding;
import io.gpuspan.tools.report.spans.ProcessKey;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.spans.Sees;
import io.gpuspan.tools.report.tables.Table.Row;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One row for each line that has held memory: what it held at the end, and at most. */
@Sees(Layer.BATCH)
public final class MemoryTable implements TableBuilder {
  private record Key(
      ProcessKey process,
      @Nullable SourceLine site,
      @Nullable String call,
      DeviceIdentity device) {}

  private static final class Latest {
    long at = Long.MIN_VALUE;
    long count;
    long bytes;
    long peakBytes;
  }

  private final BoundedGroups<Key, Latest> lines = new BoundedGroups<>(Latest::new);

  /** When each process last listed its lines. One that it left out then has let go, or is small. */
  private final Map<ProcessKey, Long> listedAt = new HashMap<>();

  /** Of spans, only a recorder's cover all the lines, and at one moment. */
  @Override
  public void accept(ReportSpan span) {
    Holding held = span.holding;
    if (held != null && held.peakBytes() > 0 && span.run.isFromRecorder) {
      Key key =
          new Key(span.run.key, span.origin.site(), held.kind().function(), held.kind().device());
      add(key, span.endNs, held.count(), held.bytes(), held.peakBytes());
    }
  }

  @Override
  public void accept(ProcessKey process, Interval interval) {
    for (Interval.Memory held : interval.memory()) {
      Key key = new Key(process, SourceLine.of(held.site()), held.call(), held.device());
      add(key, interval.endNs(), held.count(), held.bytes(), held.peakBytes());
    }
  }

  private void add(Key key, long at, long count, long bytes, long peakBytes) {
    if (listedAt.size() < BoundedGroups.LIMIT || listedAt.containsKey(key.process())) {
      listedAt.merge(key.process(), at, Math::max);
    }
    Latest latest = lines.of(key);
    if (at > latest.at) {
      latest.at = at;
      latest.count = count;
      latest.bytes = bytes;
    }
    latest.peakBytes = Math.max(latest.peakBytes, peakBytes);
  }

  @Override
  public Table finish(List<String> notes) {
    TableBuilder.noteOverflow(lines, "lines that hold memory", notes);
    return Table.of(
        "memory",
        "Live memory",
        List.of(SITE, CALL, PROCESS, ON_DEVICE, DEVICE_INDEX, COUNT, LIVE, PEAK),
        lines.entries().stream()
            .filter(
                entry -> entry.getValue().at >= listedAt.getOrDefault(entry.getKey().process(), 0L))
            .sorted(Comparator.comparingLong(entry -> -entry.getValue().peakBytes))
            .map(entry -> row(entry.getKey(), entry.getValue())));
  }

  private static Row row(Key key, Latest held) {
    return new Row()
        .with(SITE, key.site())
        .with(CALL, key.call())
        .with(PROCESS, key.process().name())
        .with(ON_DEVICE, key.device().name())
        .with(DEVICE_INDEX, key.device().index())
        .with(COUNT, held.count)
        .with(LIVE, held.bytes)
        .with(PEAK, held.peakBytes);
  }
}
