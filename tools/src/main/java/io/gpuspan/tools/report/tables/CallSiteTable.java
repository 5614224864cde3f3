package io.gpuspan.tools.report.tables;

import static io.gpuspan.tools.report.figures.Column.BANDWIDTH;
import static io.gpuspan.tools.report.figures.Column.BYTES;
import static io.gpuspan.tools.report.figures.Column.CALL;
import static io.gpuspan.tools.report.figures.Column.COUNT;
import static io.gpuspan.tools.report.figures.Column.COUNTERS;
import static io.gpuspan.tools.report.figures.Column.KERNEL_TIME;
import static io.gpuspan.tools.report.figures.Column.MAX;
import static io.gpuspan.tools.report.figures.Column.P50;
import static io.gpuspan.tools.report.figures.Column.P99;
import static io.gpuspan.tools.report.figures.Column.QUEUE_WAIT;
import static io.gpuspan.tools.report.figures.Column.SITE;
import static io.gpuspan.tools.report.figures.Column.TOTAL;

import io.gpuspan.model.Layer;
import io.gpuspan.tools.report.figures.BoundedGroups;
import io.gpuspan.tools.report.figures.SourceLine;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.spans.Sees;
import io.gpuspan.tools.report.tables.Table.Row;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One row for each Java line and call: the caller's own time, and the device work it caused. */
@Sees({Layer.JAVA, Layer.API, Layer.DEVICE})
public final class CallSiteTable implements TableBuilder {
  private final BoundedGroups<Key, Calls> sites = new BoundedGroups<>(Calls::new);

  private record Key(@Nullable SourceLine site, String call) {}

  private static final class Calls {
    final Timing timing = new Timing();
    final DeviceUse onDevice = new DeviceUse();

    /** The sizes that the calls themselves state, for a trace without the device layer. */
    final DeviceUse asked = new DeviceUse();
  }

  @Override
  public void accept(ReportSpan span) {
    String call = span.origin.javaCall();
    if (call == null || (span.layer == Layer.API && !span.isCalledFromJava())) {
      return;
    }
    Calls calls = sites.of(new Key(span.origin.site(), call));
    if (span.layer == Layer.DEVICE) {
      calls.onDevice.add(span);
    } else {
      calls.timing.add(span);
      if (span.error == null) {
        calls.asked.add(span);
      }
    }
  }

  @Override
  public Table finish(List<String> notes) {
    TableBuilder.noteOverflow(sites, "call sites", notes);
    return Table.of(
        "call_sites",
        "Java call sites",
        List.of(
            SITE,
            CALL,
            COUNT,
            TOTAL,
            P50,
            P99,
            MAX,
            KERNEL_TIME,
            QUEUE_WAIT,
            BYTES,
            BANDWIDTH,
            COUNTERS),
        sites.entries().stream().map(CallSiteTable::row));
  }

  private static Row row(Map.Entry<Key, Calls> entry) {
    Calls calls = entry.getValue();
    Row row = new Row().with(SITE, entry.getKey().site()).with(CALL, entry.getKey().call());
    return calls.onDevice.fill(calls.asked.fillCopies(calls.timing.fill(row)));
  }
}
