package io.gpuspan.tools.read.roctracer;

import io.gpuspan.model.api.GpuApi;
import io.gpuspan.model.api.StatusNames;
import io.gpuspan.tools.read.entry.Entry;
import io.gpuspan.tools.read.entry.EnumNames;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Which of the results that roctracer prints are failures, and their names in AMD's headers. */
final class StatusCodes {
  /** Without WAIT_TIMEOUT (31): the runtime waits in slices, so it is routine. */
  private static final Map<Long, String> KFD =
      EnumNames.enumerate(
          "HSAKMT_STATUS_",
          """
          ERROR=1 DRIVER_MISMATCH INVALID_PARAMETER INVALID_HANDLE INVALID_NODE_UNIT NO_MEMORY
          BUFFER_TOO_SMALL NOT_IMPLEMENTED=10 NOT_SUPPORTED UNAVAILABLE OUT_OF_RESOURCES
          KERNEL_IO_CHANNEL_NOT_OPENED=20 KERNEL_COMMUNICATION_ERROR KERNEL_ALREADY_OPENED
          HSAMMU_UNAVAILABLE WAIT_FAILURE=30 MEMORY_ALREADY_REGISTERED=35 MEMORY_NOT_REGISTERED
          MEMORY_ALIGNMENT
          """);

  /** These return a signal's value or a queue's index, not a status. */
  private static final Pattern RETURNS_A_VALUE =
      Pattern.compile("hsa_(amd_)?(signal|queue)_(load|wait|exchange|cas|add)");

  private static final Pattern NUMBER = Pattern.compile("\\d{1,9}");

  /** As gpuspan itself writes a failure. */
  private static final Pattern SYMBOL = Pattern.compile("(?!void$|.*(?i:success))[A-Za-z_]\\w*");

  private StatusCodes() {}

  static @Nullable String failure(Entry call, String result) {
    if (result.equals("0")) {
      return null;
    }
    if (!NUMBER.matcher(result).matches()) {
      return SYMBOL.matcher(result).matches() ? result : null;
    }
    long code = Long.parseLong(result);
    if ("kfd".equals(call.api)) {
      return KFD.get(code);
    }
    boolean status = "hsa".equals(call.api) && !RETURNS_A_VALUE.matcher(call.name).lookingAt();
    String name = StatusNames.name(GpuApi.HSA, (int) code);
    return status && name.startsWith("HSA_STATUS_ERROR") ? name : null;
  }
}
