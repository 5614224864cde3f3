package io.gpuspan.tools.read.entry;

import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the names in AMD's activity records mean. */
public final class DeviceEntries {
  /** In the order of {@code hipMemcpyKind}. */
  public static final List<String> DIRECTIONS =
      List.of("host_to_host", "host_to_device", "device_to_host", "device_to_device");

  private static final List<List<String>> DIRECTION_SPELLINGS =
      List.of(
          List.of("HostToHost", "HOST_TO_HOST", "HtoH"),
          List.of("HostToDevice", "HOST_TO_DEVICE", "HtoD"),
          List.of("DeviceToHost", "DEVICE_TO_HOST", "DtoH"),
          List.of("DeviceToDevice", "DEVICE_TO_DEVICE", "DtoD"));
  private static final List<String> COPY_NAMES =
      DIRECTIONS.stream().map(direction -> "copy " + direction.replace("_to_", "→")).toList();

  private static final Set<String> UNNAMED_KERNELS =
      Set.of("KernelExecution", "Task", "hcCommandKernel", "DISPATCH_OP", "DISPATCH");
  private static final Set<String> NEITHER_KERNEL_NOR_COPY =
      Set.of(
          "Marker",
          "InternalMarker",
          "Barrier",
          "FillBuffer",
          "FillImage",
          "StreamWait",
          "StreamWrite",
          "hcCommandMarker",
          "BARRIER_OP",
          "BARRIER");
  private static final Pattern COPY =
      Pattern.compile(
          "(Copy|hcMemcpy)((Host|Device|Buffer|Image)To(Host|Device|Buffer|Image)(2D)?|Image)?"
              + "|COPY(_OP)?|(MEMORY_COPY_)?(HOST|DEVICE)_TO_(HOST|DEVICE)|MEMORY_COPY\\w*");

  private static final Pattern NOT_THE_NUMBER = Pattern.compile("^\\D+|[.,]0{1,9}$");

  private DeviceEntries() {}

  /** Takes one of the runtime's own names for an operation, or else the name of a kernel. */
  public static Entry named(String name, @Nullable String api) {
    if (UNNAMED_KERNELS.contains(name)) {
      return new Entry(Layer.DEVICE, Operation.LAUNCH, api, name);
    }
    if (NEITHER_KERNEL_NOR_COPY.contains(name)) {
      return new Entry(Layer.DEVICE, Operation.OTHER, api, name);
    }
    return COPY.matcher(name).matches() ? copy(direction(name), api) : kernel(name, api);
  }

  public static Entry kernel(String name, @Nullable String api) {
    Entry entry = new Entry(Layer.DEVICE, Operation.LAUNCH, api, name);
    entry.put(Keys.KERNEL_NAME, name);
    return entry;
  }

  public static Entry copy(@Nullable String direction, @Nullable String api) {
    String name = direction == null ? "copy" : copyName(direction);
    Entry entry = new Entry(Layer.DEVICE, Operation.COPY, api, name);
    entry.put(Keys.COPY_DIRECTION, direction);
    return entry;
  }

  /** Returns the name that the live agent gives such a copy. */
  public static String copyName(String direction) {
    return COPY_NAMES.get(DIRECTIONS.indexOf(direction));
  }

  /** Returns the direction that a name such as {@code hipMemcpyHtoD} spells out. */
  public static @Nullable String direction(String name) {
    for (int i = 0; i < DIRECTIONS.size(); i++) {
      for (String spelling : DIRECTION_SPELLINGS.get(i)) {
        if (name.contains(spelling)) {
          return DIRECTIONS.get(i);
        }
      }
    }
    return null;
  }

  /** Logs know a device only by a number, such as {@code 2} or {@code Agent 2}. */
  public static String deviceName(String number) {
    return "GPU " + NOT_THE_NUMBER.matcher(number).replaceAll("");
  }
}
