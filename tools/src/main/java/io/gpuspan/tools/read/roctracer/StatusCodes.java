package io.gpuspan.tools.read.roctracer;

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

  private static final Map<Long, String> HSA =
      EnumNames.enumerate(
          "HSA_STATUS_",
          """
          ERROR_INVALID_MEMORY_POOL=40 ERROR_MEMORY_APERTURE_VIOLATION ERROR_ILLEGAL_INSTRUCTION
          ERROR_MEMORY_FAULT ERROR=0x1000 ERROR_INVALID_ARGUMENT ERROR_INVALID_QUEUE_CREATION
          ERROR_INVALID_ALLOCATION ERROR_INVALID_AGENT ERROR_INVALID_REGION ERROR_INVALID_SIGNAL
          ERROR_INVALID_QUEUE ERROR_OUT_OF_RESOURCES ERROR_INVALID_PACKET_FORMAT ERROR_RESOURCE_FREE
          ERROR_NOT_INITIALIZED ERROR_REFCOUNT_OVERFLOW ERROR_INCOMPATIBLE_ARGUMENTS
          ERROR_INVALID_INDEX ERROR_INVALID_ISA ERROR_INVALID_CODE_OBJECT ERROR_INVALID_EXECUTABLE
          ERROR_FROZEN_EXECUTABLE ERROR_INVALID_SYMBOL_NAME ERROR_VARIABLE_ALREADY_DEFINED
          ERROR_VARIABLE_UNDEFINED ERROR_EXCEPTION ERROR_INVALID_ISA_NAME ERROR_INVALID_CODE_SYMBOL
          ERROR_INVALID_EXECUTABLE_SYMBOL ERROR_INVALID_FILE=0x1020 ERROR_INVALID_CODE_OBJECT_READER
          ERROR_INVALID_CACHE ERROR_INVALID_WAVEFRONT ERROR_INVALID_SIGNAL_GROUP
          ERROR_INVALID_RUNTIME_STATE ERROR_FATAL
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
    return status ? HSA.get(code) : null;
  }
}
