package io.gpuspan.tools.read.kineto;

import static java.util.Objects.requireNonNullElse;

import io.gpuspan.model.Keys;
import io.gpuspan.tools.read.document.Fields;
import io.gpuspan.tools.read.document.JsonDocument;
import io.gpuspan.tools.read.entry.CallEntries;
import io.gpuspan.tools.read.entry.DeviceEntries;
import io.gpuspan.tools.read.entry.Entry;
import io.gpuspan.tools.read.entry.Profile;
import io.gpuspan.tools.read.entry.RangeEntries;
import io.gpuspan.tools.read.input.LogFile;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The trace that {@code torch.profiler} exports: Chrome's events, with Kineto's categories. */
public final class KinetoTrace {
  private static final BigDecimal LATEST_MICROSECONDS = BigDecimal.valueOf(Long.MAX_VALUE / 2000);
  private static final Pattern DECIMAL = Pattern.compile("\\d{1,19}(\\.\\d{1,19})?");
  private static final int MAX_DEVICES = 1000;

  /** The grid of any other launch is in blocks. */
  private static final Set<String> GRID_OF_ITEMS =
      Set.of("hipExtModuleLaunchKernel", "hipHccModuleLaunchKernel");

  private final LogFile file;
  private final Profile profile;
  private final CallEntries functions = new CallEntries();

  private String api = "cuda";

  public KinetoTrace(LogFile file, Profile profile) {
    this.file = file;
    this.profile = profile;
  }

  /** The list of devices, which comes first, can be longer than a look at the start sees. */
  public static boolean isOne(Set<String> firstNames) {
    return firstNames.contains("traceEvents") || firstNames.contains("deviceProperties");
  }

  public void read(JsonDocument json) throws IOException {
    json.members(
        name -> {
          switch (name) {
            case "traceEvents" -> json.records(this::event);
            case "deviceProperties" -> json.records(this::device);
            case "baseTimeNanoseconds" ->
                profile.epochNs = requireNonNullElse(Fields.whole(json.value()), 0L);
            case "hip_runtime_version" -> api = "hip";
            default -> {}
          }
        });
  }

  private void device(Fields device) {
    if (!device.text("name").isEmpty() && profile.deviceNames.size() < MAX_DEVICES) {
      profile.deviceNames.put(device.numberOrZero("id"), device.text("name"));
    }
  }

  private void event(Fields event) throws IOException {
    if (!event.text("ph").equals("X")) {
      return; // Arrows, labels and instants.
    }
    String name = event.text("name");
    Fields arguments = event.object("args");
    // Releases before PyTorch 1.13 have the capitalised names.
    switch (event.text("cat")) {
      case "kernel", "Kernel" -> addWork(kernel(name, arguments), event);
      case "gpu_memcpy", "Memcpy" -> {
        Entry copy = DeviceEntries.copy(DeviceEntries.direction(name), api);
        copy.put(Keys.COPY_BYTES, arguments.number("bytes"));
        addWork(copy, event);
      }
      case "gpu_memset", "Memset" ->
          addWork(DeviceEntries.fill(arguments.number("bytes"), api), event);
      case "cuda_runtime", "cuda_driver", "Runtime" -> addOnThread(call(name, arguments), event);
      case "cpu_op", "user_annotation", "Operator" -> {
        Entry range = RangeEntries.named(name, "pytorch");
        range.encloses = true;
        addOnThread(range, event);
      }
      case "gpu_user_annotation",
          "cuda_sync",
          "Trace",
          "overhead" -> {} // They repeat other events.
      case "python_function" -> file.count("Python frames skipped");
      default -> file.count("events of other categories skipped", event.text("cat"));
    }
  }

  private Entry call(String name, Fields arguments) {
    Entry call = functions.call(name, api);
    api = "hip".equals(call.api) ? "hip" : api;
    call.correlation = arguments.numberOrZero("correlation");
    if (!arguments.text("kernel").isEmpty()) {
      call.put(Keys.KERNEL_NAME, arguments.text("kernel"));
    }
    List<Long> grid = arguments.numbers("grid");
    List<Long> block = arguments.numbers("block");
    if (!GRID_OF_ITEMS.contains(name)) {
      DeviceEntries.shape(call, grid, block);
    } else if (grid.size() == 3 && block.size() == 3) {
      call.put(Keys.GRID_SIZE, grid);
      call.put(Keys.WORKGROUP_SIZE, block);
    }
    return call;
  }

  private Entry kernel(String name, Fields arguments) {
    Entry work = DeviceEntries.kernel(name, api);
    if (!api.equals("hip")) { // There only the call tells the unit, and the kernel takes its grid.
      DeviceEntries.shape(work, arguments.numbers("grid"), arguments.numbers("block"));
    }
    work.put(Keys.REGISTER_COUNT, arguments.number("registers per thread"));
    work.put(Keys.LDS_BYTES, arguments.number("shared memory"));
    return work;
  }

  private void addOnThread(Entry entry, Fields event) throws IOException {
    entry.pid = event.numberOrZero("pid");
    entry.tid = event.numberOrZero("tid");
    // Device work has its device's number in place of a pid.
    profile.pid = entry.pid != 0 ? entry.pid : profile.pid;
    add(entry, event);
  }

  private void addWork(Entry work, Fields event) throws IOException {
    Fields arguments = event.object("args");
    work.correlation = arguments.numberOrZero("correlation");
    work.put(Keys.DEVICE_INDEX, arguments.number("device"));
    work.put(Keys.QUEUE_ID, arguments.number("stream"));
    add(work, event);
  }

  private void add(Entry entry, Fields event) throws IOException {
    long start = nanoseconds(event.get("ts"));
    long duration = nanoseconds(event.get("dur"));
    if (start >= 0 && duration >= 0) {
      entry.interval(start, start + duration);
      file.add(entry);
    } else {
      file.add(entry, Math.max(0, start), 0);
    }
  }

  /** Returns -1 for what is no time. A double would lose the last digits of a date. */
  private static long nanoseconds(@Nullable Object microseconds) {
    Object value = microseconds instanceof Long whole ? BigDecimal.valueOf(whole) : microseconds;
    if (value instanceof String quoted && DECIMAL.matcher(quoted).matches()) {
      value = new BigDecimal(quoted);
    }
    return value instanceof BigDecimal time
            && time.signum() >= 0
            && time.scale() < 100
            && time.compareTo(LATEST_MICROSECONDS) < 0
        ? time.movePointRight(3).setScale(0, RoundingMode.HALF_UP).longValue()
        : -1;
  }
}
