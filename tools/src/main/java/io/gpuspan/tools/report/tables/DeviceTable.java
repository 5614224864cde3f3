package io.gpuspan.tools.report.tables;

import static io.gpuspan.tools.report.figures.Column.BUSY;
import static io.gpuspan.tools.report.figures.Column.BUSY_SHARE;
import static io.gpuspan.tools.report.figures.Column.COPY_TIME;
import static io.gpuspan.tools.report.figures.Column.COUNT;
import static io.gpuspan.tools.report.figures.Column.DEVICE;
import static io.gpuspan.tools.report.figures.Column.DEVICE_INDEX;
import static io.gpuspan.tools.report.figures.Column.DEVICE_PCI_ID;
import static io.gpuspan.tools.report.figures.Column.DEVICE_UUID;
import static io.gpuspan.tools.report.figures.Column.KERNEL_TIME;
import static io.gpuspan.tools.report.figures.Column.PROCESS;
import static io.gpuspan.tools.report.figures.Column.WINDOW;

import io.gpuspan.model.DeviceIdentity;
import io.gpuspan.model.Layer;
import io.gpuspan.tools.report.figures.BoundedGroups;
import io.gpuspan.tools.report.figures.Column;
import io.gpuspan.tools.report.figures.IntervalUnion;
import io.gpuspan.tools.report.spans.ProcessKey;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.spans.Sees;
import io.gpuspan.tools.report.tables.Table.Row;
import io.gpuspan.tools.report.totals.AllWork;
import io.gpuspan.tools.report.totals.MetricTotal;
import io.gpuspan.tools.report.totals.RunMetrics;
import io.gpuspan.tools.report.totals.Total;
import io.gpuspan.tools.report.totals.Totals;
import io.gpuspan.tools.report.totals.WorkKey;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One row for each device of each process: how much of the time it had something to do. */
@Sees(Layer.DEVICE)
public final class DeviceTable implements TableBuilder {
  private final AllWork allWork;
  private int made;
  private final BoundedGroups<Key, Device> devices = new BoundedGroups<>(() -> new Device(made++));

  private record Key(ProcessKey process, DeviceIdentity device) {}

  private static final class Device {
    final DeviceUse use = new DeviceUse();
    final IntervalUnion busy;
    long count;

    Device(int ordinal) {
      busy = new IntervalUnion(ordinal, until -> {});
    }
  }

  public DeviceTable(AllWork allWork) {
    this.allWork = allWork;
  }

  @Override
  public void accept(ReportSpan span) {
    Device device = devices.of(new Key(span.run.key, span.device()));
    device.count++;
    device.use.add(span);
    if (span.timed) {
      device.busy.add(span.startNs, span.endNs);
    }
  }

  @Override
  public Table finish(List<String> notes) {
    TableBuilder.noteOverflow(devices, "devices", notes);
    if (devices.values().stream().anyMatch(device -> !device.busy.exact())) {
      notes.add("Device spans came far out of order, so the busy share is an upper bound.");
    }
    Map<Key, MetricTotal> busy = byDevice(RunMetrics.BUSY);
    Map<Key, MetricTotal> peaks = byDevice(RunMetrics.PEAK_MEMORY);
    Function<Key, Row> naming =
        key ->
            row(key)
                .with(BUSY, busy.containsKey(key) ? busy.get(key).sumNs() : null)
                .with(Column.PEAK_MEMORY, peaks.containsKey(key) ? peaks.get(key).sum() : null);
    Stream<Row> rows =
        new Overlay<>(allWork, devices, naming, this::fill)
            .add(all -> byDevice(all, key -> true), (all, row) -> row.with(COUNT, all.count()))
            .add(
                all -> byDevice(all, WorkKey::isLaunch),
                (all, row) -> row.with(KERNEL_TIME, all.ns()))
            .add(all -> byDevice(all, WorkKey::isCopy), (all, row) -> row.with(COPY_TIME, all.ns()))
            .rows();
    return Table.of(
        "devices",
        "Devices",
        List.of(
            DEVICE,
            DEVICE_INDEX,
            DEVICE_PCI_ID,
            DEVICE_UUID,
            PROCESS,
            COUNT,
            Column.WITH_SPANS,
            KERNEL_TIME,
            COPY_TIME,
            BUSY,
            WINDOW,
            BUSY_SHARE,
            Column.PEAK_MEMORY),
        rows);
  }

  private static Map<Key, Total> byDevice(Totals all, Predicate<WorkKey> isWanted) {
    Map<Key, Total> totals =
        all.work(key -> isWanted.test(key) ? new Key(key.process(), key.device()) : null);
    totals.values().removeIf(total -> !total.hasTime());
    return totals;
  }

  private Map<Key, MetricTotal> byDevice(String metric) {
    return allWork.metrics.by(
        metric, (process, labels) -> new Key(process, DeviceIdentity.of(labels)));
  }

  private static Row row(Key key) {
    DeviceIdentity identity = key.device();
    return new Row()
        .with(DEVICE, Objects.requireNonNullElse(identity.name(), "unnamed"))
        .with(DEVICE_INDEX, identity.index())
        .with(DEVICE_PCI_ID, identity.pciId())
        .with(DEVICE_UUID, identity.uuid())
        .with(PROCESS, key.process().name());
  }

  private void fill(Device device, Row row) {
    IntervalUnion busy = device.busy;
    if (allWork.spansAreAll() && busy.last() > busy.first()) {
      long window = busy.last() - busy.first();
      row.with(BUSY, busy.total())
          .with(WINDOW, window)
          .with(BUSY_SHARE, (double) busy.total() / (double) window);
    }
    device.use.fill(row).with(COUNT, device.count);
  }
}
