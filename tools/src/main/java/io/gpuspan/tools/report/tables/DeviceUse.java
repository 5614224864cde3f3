package io.gpuspan.tools.report.tables;

import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import io.gpuspan.tools.report.figures.Column;
import io.gpuspan.tools.report.figures.Sums;
import io.gpuspan.tools.report.spans.ReportSpan;
import io.gpuspan.tools.report.tables.Table.Row;
import java.util.Map;
import java.util.TreeMap;

/** What some spans asked of the device: its time, their wait, bytes and hardware counters. */
final class DeviceUse {
  static final int MAX_COUNTERS = 256;

  // Bytes a nanosecond that no link between a host and a device reaches. Those that OpenCL runs
  // over are slower than the links within a superchip.
  private static final double FASTEST_OPENCL_LINK = 200;
  private static final double FASTEST_LINK = 1000;

  /** The time of a smaller copy is mostly the clock's resolution. */
  private static final long LEAST_TELLING_BYTES = 64 << 10;

  private final Map<String, Number> counters = new TreeMap<>();
  private long kernelNs = ReportSpan.ABSENT;
  private long copyNs = ReportSpan.ABSENT;
  private long bytes = ReportSpan.ABSENT;
  private double waitNs;
  private long waits;

  // Bandwidth comes only from copies whose size and device time are both known.
  private long timedBytes;
  private long timedBytesNs;
  private long unmovedBytes;

  private boolean lacksCounters;

  void add(ReportSpan span) {
    boolean timedOnDevice = span.timed && span.layer == Layer.DEVICE;
    if (span.operation == Operation.LAUNCH && timedOnDevice) {
      kernelNs = plus(kernelNs, span.durationNs());
    }
    if (span.operation == Operation.COPY && timedOnDevice) {
      copyNs = plus(copyNs, span.durationNs());
    }
    if (span.operation == Operation.COPY && span.copyBytes >= 0) {
      bytes = plus(bytes, span.copyBytes);
      if (timedOnDevice && isTooFast(span)) {
        unmovedBytes = Sums.plus(unmovedBytes, span.copyBytes);
      } else if (timedOnDevice) {
        timedBytes = Sums.plus(timedBytes, span.copyBytes);
        timedBytesNs = Sums.plus(timedBytesNs, span.durationNs());
      }
    }
    if (span.queueWaitNs >= 0) {
      waitNs += (double) span.queueWaitNs;
      waits++;
    }
    if (span.counters != null) {
      span.counters.forEach(this::count);
    }
  }

  private static boolean isTooFast(ReportSpan copy) {
    double fastest = "opencl".equals(copy.api) ? FASTEST_OPENCL_LINK : FASTEST_LINK;
    boolean crosses =
        "host_to_device".equals(copy.direction) || "device_to_host".equals(copy.direction);
    return crosses
        && copy.copyBytes >= LEAST_TELLING_BYTES
        && copy.copyBytes > fastest * (double) copy.durationNs();
  }

  /** Beside so many copies that were too fast, the slower ones were probably only delayed. */
  boolean movedNothing() {
    return unmovedBytes > timedBytes / 10;
  }

  boolean lacksCounters() {
    return lacksCounters;
  }

  Row fill(Row row) {
    return fillCopies(row)
        .with(Column.KERNEL_TIME, kernelNs >= 0 ? kernelNs : null)
        .with(Column.QUEUE_WAIT, waits > 0 ? (long) (waitNs / (double) waits) : null)
        .with(Column.COUNTERS, counters.isEmpty() ? null : counters);
  }

  Row fillCopies(Row row) {
    return row.with(Column.COPY_TIME, copyNs >= 0 ? copyNs : null)
        .with(Column.BYTES, bytes >= 0 ? bytes : null)
        .with(
            Column.BANDWIDTH,
            timedBytesNs > 0 && !movedNothing()
                ? Math.round(1e9 * (double) timedBytes / (double) timedBytesNs)
                : null);
  }

  private void count(String counter, Number amount) {
    if (counters.size() == MAX_COUNTERS && !counters.containsKey(counter)) {
      lacksCounters = true;
    } else if (Double.isFinite(amount.doubleValue())) {
      counters.merge(counter, amount, DeviceUse::sum);
    }
  }

  private static Number sum(Number a, Number b) {
    double approximate = a.doubleValue() + b.doubleValue();
    if (a instanceof Long && b instanceof Long && Math.abs(approximate) < 0x1p62) {
      return a.longValue() + b.longValue();
    }
    return approximate;
  }

  private static long plus(long sumOrAbsent, long amount) {
    return Sums.plus(Math.max(0, sumOrAbsent), amount);
  }
}
