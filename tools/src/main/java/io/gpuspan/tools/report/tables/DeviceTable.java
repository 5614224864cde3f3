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
import io.gpuspan.tools.report.metrics.MetricTotal;
import io.gpuspan.tools.report.metrics.RunMetrics;
import io.gpuspan.tools.report.spans.ProcessKey;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.spans.Sees;
import io.gpuspan.tools.report.spans.TracedProcess;
import io.gpuspan.tools.report.tables.Table.Row;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** One row for each device of each process: how much of the time it had something to do. */
@Sees(Layer.DEVICE)
public final class DeviceTable implements TableBuilder {
  private final RunMetrics metrics;
  private int made;
  private final BoundedGroups<Key, Device> devices = new BoundedGroups<>(() -> new Device(made++));

  private record Key(TracedProcess run, DeviceIdentity device) {}

  /** The same, as the metrics know it. */
  private record Place(ProcessKey process, DeviceIdentity device) {}

  private static final class Device {
    final DeviceUse use = new DeviceUse();
    final IntervalUnion busy;
    long count;

    Device(int ordinal) {
      busy = new IntervalUnion(ordinal, until -> {});
    }
  }

  public DeviceTable(RunMetrics metrics) {
    this.metrics = metrics;
  }

  @Override
  public void accept(ReportSpan span) {
    Device device = devices.of(new Key(span.run, span.device()));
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
    List<Row> rows = new ArrayList<>();
    Map<Place, Row> byPlace = new HashMap<>();
    for (Map.Entry<Key, Device> entry : devices.entries()) {
      Row row = row(entry);
      rows.add(row);
      byPlace.put(new Place(entry.getKey().run().key, entry.getKey().device()), row);
    }
    addMetrics(rows, byPlace);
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
            KERNEL_TIME,
            COPY_TIME,
            BUSY,
            WINDOW,
            BUSY_SHARE,
            Column.PEAK_MEMORY),
        rows.stream());
  }

  private void addMetrics(List<Row> rows, Map<Place, Row> byPlace) {
    Map<Place, MetricTotal> kernels = byPlace(RunMetrics.KERNELS);
    Map<Place, MetricTotal> copies = byPlace(RunMetrics.COPIES);
    Map<Place, MetricTotal> busy = byPlace(RunMetrics.BUSY);
    Map<Place, MetricTotal> peaks = byPlace(RunMetrics.PEAK_MEMORY);
    Set<Place> places = new LinkedHashSet<>(kernels.keySet());
    places.addAll(copies.keySet());
    for (Place place : places) {
      Row row = byPlace.get(place);
      if (row == null) {
        row = row(place.device(), place.process().name());
        rows.add(row);
      }
      MetricTotal launched = kernels.getOrDefault(place, new MetricTotal());
      MetricTotal copied = copies.getOrDefault(place, new MetricTotal());
      if (launched.count() + copied.count() > row.number(COUNT)) {
        row.with(COUNT, launched.count() + copied.count())
            .with(KERNEL_TIME, launched.count() > 0 ? launched.sumNs() : null)
            .with(COPY_TIME, copied.count() > 0 ? copied.sumNs() : null)
            .without(BUSY, WINDOW, BUSY_SHARE);
      }
      if (row.get(BUSY) == null && busy.containsKey(place)) {
        row.with(BUSY, busy.get(place).sumNs());
      }
      row.with(Column.PEAK_MEMORY, peaks.containsKey(place) ? peaks.get(place).sum() : null);
    }
  }

  private Map<Place, MetricTotal> byPlace(String metric) {
    return metrics.by(metric, (process, labels) -> new Place(process, DeviceIdentity.of(labels)));
  }

  private static Row row(DeviceIdentity identity, String process) {
    return new Row()
        .with(DEVICE, Objects.requireNonNullElse(identity.name(), "unnamed"))
        .with(DEVICE_INDEX, identity.index())
        .with(DEVICE_PCI_ID, identity.pciId())
        .with(DEVICE_UUID, identity.uuid())
        .with(PROCESS, process);
  }

  private static Row row(Map.Entry<Key, Device> entry) {
    TracedProcess run = entry.getKey().run();
    Device device = entry.getValue();
    Row row = row(entry.getKey().device(), run.name);
    IntervalUnion busy = device.busy;
    if (!run.sampled() && busy.last() > busy.first()) {
      long window = busy.last() - busy.first();
      row.with(BUSY, busy.total())
          .with(WINDOW, window)
          .with(BUSY_SHARE, (double) busy.total() / (double) window);
    }
    return device.use.fill(row).with(COUNT, device.count);
  }
}
