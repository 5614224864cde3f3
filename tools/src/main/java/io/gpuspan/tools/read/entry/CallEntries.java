package io.gpuspan.tools.read.entry;

import io.gpuspan.model.Keys;
import io.gpuspan.model.Layer;
import io.gpuspan.model.Operation;
import io.gpuspan.model.api.GpuApi;
import io.gpuspan.model.api.GpuFunction;
import io.gpuspan.model.api.StatusNames;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes the entry for a call, going by the name of its function or ioctl. */
public final class CallEntries {
  private static final int MAX_REMEMBERED = 10_000;

  private record Function(
      String name,
      Layer layer,
      @Nullable String api,
      Operation operation,
      @Nullable String direction,
      boolean pins) {}

  private final Map<String, Function> known = new HashMap<>();

  /** Starts the entry for a call; {@code otherwise} is its API if the name does not tell. */
  public Entry call(String name, @Nullable String otherwise) {
    Function function = known.get(name);
    if (function == null) {
      function = classify(name);
      if (known.size() < MAX_REMEMBERED && name.length() < 200) {
        known.put(name, function);
      }
    }
    String api = function.api() == null ? otherwise : function.api();
    Entry entry = new Entry(function.layer(), function.operation(), api, function.name());
    entry.encloses = true;
    entry.put(Keys.COPY_DIRECTION, function.direction());
    if (function.pins()) {
      entry.put(Keys.MEMORY_PINNED, true);
    }
    return entry;
  }

  /** Returns the name of what a runtime's function returned, or null unless that is a failure. */
  public static @Nullable String failure(String name, long result) {
    int status = (int) result; // The rest of a register may hold anything.
    GpuFunction function = status == 0 ? null : GpuFunction.named(name);
    return function != null && function.returnsStatus() && function.isFailure(status)
        ? StatusNames.name(function.api(), status)
        : null;
  }

  private static Function classify(String name) {
    String plain = name.startsWith("__") ? name.substring(2) : name; // as HIP's compiler calls it
    GpuApi api = GpuApi.ofRuntimeOrDriver(plain);
    if (api == null && plain.startsWith("hip")) {
      api = GpuApi.HIP; // its libraries, such as hipblas and hiprtc
    }
    Layer layer =
        api != null
            ? api.layer()
            : name.startsWith("ioctl") || NodeCalls.namesAPath(name) ? Layer.DRIVER : Layer.API;
    // Other libraries in AMD's logs name their functions as HIP does.
    GpuFunction function = GpuFunction.of(api == null ? GpuApi.HIP : api, plain);
    Operation operation = function.operation();
    String direction = operation == Operation.COPY ? DeviceEntries.direction(name) : null;
    return new Function(
        name,
        layer,
        api == null ? null : api.label(),
        operation,
        direction,
        function.has(GpuFunction.Trait.PINS));
  }
}
