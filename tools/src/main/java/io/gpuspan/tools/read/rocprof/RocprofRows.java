package io.gpuspan.tools.read.rocprof;

import io.gpuspan.model.DeviceIdentity;
import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import io.gpuspan.tools.read.entry.CallEntries;
import io.gpuspan.tools.read.entry.DeviceEntries;
import io.gpuspan.tools.read.entry.Entry;
import io.gpuspan.tools.read.entry.RangeEntries;
import io.gpuspan.tools.read.input.LogFile;
import io.gpuspan.tools.read.rocprof.Row.BadNumber;
import io.gpuspan.tools.read.roctracer.RoctracerArguments;
import io.gpuspan.tools.read.roctracer.RoctxRanges;
import io.gpuspan.tools.read.timeline.CounterRows;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What rocprof's records mean. All of its formats have the same fields. */
final class RocprofRows {
  /** Times that are rounded more coarsely than this give no duration. */
  private static final long COARSEST_NS = 1000;

  private static final int MAX_COUNTERS = 10_000;
  private static final Pattern GUARDED = Pattern.compile("'[=+\\-@].*");

  private final LogFile file;
  private final CallEntries functions = new CallEntries();
  private final RoctxRanges ranges;
  private final Map<String, DeviceIdentity> agents = new HashMap<>();
  private final Set<String> counters = new HashSet<>();

  RocprofRows(LogFile file) {
    this.file = file;
    this.ranges = new RoctxRanges(file);
  }

  /** Says which device the rows mean by this number. */
  void agent(long number, DeviceIdentity device) {
    agents.put(Long.toString(number), device);
  }

  void add(Row row) throws IOException {
    try {
      if (row.has(Column.TIME) && row.text(Column.DOMAIN).contains("ROCTX")) {
        long time = row.integerOrZero(Column.TIME);
        var point = new RoctxRanges.Point(time, 0, 0, row.text(Column.MESSAGE), file.origin());
        ranges.unlabelled(row.integerOrZero(Column.RANGE), point);
        return;
      }
      Entry entry = entry(row);
      if (entry == null) {
        file.lose("records without the name of a kernel, function or operation skipped", "");
        return;
      }
      entry.pid = row.integerOrZero(Column.PID);
      entry.tid = row.integerOrZero(Column.TID);
      entry.correlation = row.integerOrZero(Column.CORRELATION);
      LogFile.stamp(entry, row.origin);
      addWithTimes(entry, row);
    } catch (BadNumber e) {
      file.lose(
          "records with text where a whole number belongs skipped", String.valueOf(e.getMessage()));
    }
  }

  void end() throws IOException {
    ranges.end();
  }

  private @Nullable Entry entry(Row row) throws BadNumber, IOException {
    String domain = row.text(Column.DOMAIN).toLowerCase(Locale.ROOT);
    if (row.has(Column.FUNCTION) && !domain.contains("_ops")) {
      return call(row, domain);
    }
    String operation = row.text(row.has(Column.OPERATION) ? Column.OPERATION : Column.FUNCTION);
    if (domain.startsWith("memory_alloc") || domain.startsWith("scratch_memory")) {
      return allocation(row, operation);
    }
    // rocprof times dispatches and copies in the HSA runtime, whichever API made them.
    String api = domain.startsWith("hip") ? "hip" : "hsa";
    Entry work;
    Column device = Column.DEVICE;
    if (row.has(Column.DIRECTION)) {
      String direction = DeviceEntries.direction(row.text(Column.DIRECTION));
      work = DeviceEntries.copy(direction, api);
      device = "device_to_host".equals(direction) ? Column.SOURCE : Column.DESTINATION;
    } else if (row.has(Column.KERNEL)) {
      work = dispatch(row, api);
    } else if (!operation.isEmpty()) {
      work = DeviceEntries.named(operation, api);
    } else {
      return null;
    }
    if (work.operation == Operation.COPY) {
      work.put(Keys.COPY_BYTES, row.integer(Column.BYTES));
    }
    DeviceIdentity agent = agents.get(row.text(device));
    if (agent != null) {
      DeviceEntries.runsOn(work, agent);
    } else if (row.has(device) && !"host_to_host".equals(work.get(Keys.COPY_DIRECTION))) {
      work.put(Keys.DEVICE_NAME, DeviceEntries.deviceName(row.text(device)));
    }
    work.put(Keys.QUEUE_ID, row.integer(Column.QUEUE));
    Long stream = row.integer(Column.STREAM);
    work.put(Keys.STREAM_ID, stream == null ? null : "0x" + Long.toHexString(stream));
    return work;
  }

  private Entry call(Row row, String domain) throws BadNumber {
    String name = row.text(Column.FUNCTION);
    if (domain.startsWith("marker_control") || domain.startsWith("marker_name")) {
      return functions.call(name, "roctx"); // such as roctxProfilerPause
    }
    if (domain.startsWith("marker") || domain.startsWith("roctx")) {
      Entry range = RangeEntries.named(name, "roctx");
      range.encloses = true;
      return range;
    }
    int family = domain.indexOf('_');
    Entry call = functions.call(name, family > 0 ? domain.substring(0, family) : null);
    if (row.has(Column.KERNEL)) {
      call.put(Keys.KERNEL_NAME, row.text(Column.KERNEL));
    }
    if (row.has(Column.ARGUMENTS)) {
      RoctracerArguments.read(row.text(Column.ARGUMENTS), call);
    }
    if (row.has(Column.RESULT)) {
      call.error = CallEntries.failure(name, row.integerOrZero(Column.RESULT));
    }
    return call;
  }

  private static @Nullable Entry allocation(Row row, String name) throws BadNumber {
    boolean frees = name.contains("FREE") || name.contains("RECLAIM");
    Entry entry = new Entry(Layer.DRIVER, frees ? Operation.FREE : Operation.ALLOC, "hsa", name);
    entry.put(Keys.MEMORY_BYTES, frees ? null : row.integer(Column.BYTES));
    return name.isEmpty() ? null : entry;
  }

  private Entry dispatch(Row row, String api) throws BadNumber, IOException {
    Entry work = DeviceEntries.kernel(unguarded(row.text(Column.KERNEL)), api);
    work.dispatch = row.integerOrZero(Column.DISPATCH);
    work.put(Keys.QUEUE_INDEX, row.integer(Column.QUEUE_INDEX));
    work.put(Keys.GRID_SIZE, sizes(row, Column.GRID, Column.GRID_X, Column.GRID_Y, Column.GRID_Z));
    work.put(
        Keys.WORKGROUP_SIZE,
        sizes(row, Column.WORKGROUP, Column.WORKGROUP_X, Column.WORKGROUP_Y, Column.WORKGROUP_Z));
    work.put(Keys.LDS_BYTES, row.integer(Column.LDS));
    work.put(Keys.SCRATCH_BYTES, row.integer(Column.SCRATCH));
    work.put(Keys.VGPR_COUNT, row.integer(Column.VGPR));
    work.put(Keys.SGPR_COUNT, row.integer(Column.SGPR));
    work.counterRow = row.has(Column.COUNTER_NAME) || row.has(Column.ONLY_COUNTERS);
    if (row.has(Column.COUNTER_NAME)) {
      counter(work, row, row.text(Column.COUNTER_NAME), row.text(Column.COUNTER_VALUE));
    } else {
      for (Map.Entry<String, String> cell : row.others().entrySet()) {
        counter(work, row, unguarded(cell.getKey()), cell.getValue());
      }
    }
    return work;
  }

  private void counter(Entry work, Row row, String name, String text) throws IOException {
    Number value = row.measurement(text);
    if (value == null) {
      file.count("cells of unknown columns ignored, as they are not numbers", name);
      return;
    }
    if (row.isAmbiguous(text)) {
      file.count(
          "counters with a mark that may be decimal or for thousands", text + " read as " + value);
    }
    if (counters.add(name) && counters.size() > MAX_COUNTERS) {
      throw file.refusal("there are more than the limit of 10,000 different counters");
    }
    work.ownDetails().add(CounterRows.counter(Keys.COUNTER_PREFIX + name, value));
  }

  /** Removes the quote with which gpuspan's own CSV keeps a cell from being run as a formula. */
  private static String unguarded(String text) {
    return text.startsWith("'") && GUARDED.matcher(text).matches() ? text.substring(1) : text;
  }

  private static @Nullable List<Long> sizes(Row row, Column total, Column x, Column y, Column z)
      throws BadNumber {
    if (row.has(x) && row.has(y) && row.has(z)) {
      return List.of(row.integerOrZero(x), row.integerOrZero(y), row.integerOrZero(z));
    }
    return row.has(total) ? List.of(row.integerOrZero(total)) : null;
  }

  private void addWithTimes(Entry entry, Row row) throws BadNumber, IOException {
    long begin = row.integerOrZero(Column.BEGIN);
    long end = row.integerOrZero(Column.END);
    long dispatched = row.integerOrZero(Column.DISPATCHED);
    long completed = row.integerOrZero(Column.COMPLETED);
    if (Math.min(row.resolution(Column.BEGIN), row.resolution(Column.END)) > COARSEST_NS) {
      file.count("records whose times a spreadsheet has rounded away, kept as untimed");
      file.add(entry);
    } else if (file.mayBeCutOff() && (end < begin || (completed > 0 && completed < end / 2))) {
      file.damaged();
    } else {
      if (entry.time(begin, end) && entry.layer == Layer.DEVICE) {
        entry.put(Keys.QUEUE_WAIT_NS, gap(dispatched, begin));
        entry.put(Keys.COMPLETE_NS, gap(end, completed));
      }
      file.add(entry, begin, end);
    }
  }

  private static @Nullable Long gap(long earlier, long later) {
    return earlier > 0 && earlier <= later ? later - earlier : null;
  }
}
