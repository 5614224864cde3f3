package io.gpuspan.tools.read.entry;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** GPU device nodes, and the names of the requests that strace prints as numbers. */
public final class Ioctls {
  private static final Map<Long, String> KFD =
      EnumNames.enumerate(
          "AMDKFD_IOC_",
          """
          GET_VERSION=1 CREATE_QUEUE DESTROY_QUEUE SET_MEMORY_POLICY GET_CLOCK_COUNTERS
          GET_PROCESS_APERTURES UPDATE_QUEUE CREATE_EVENT DESTROY_EVENT SET_EVENT RESET_EVENT
          WAIT_EVENTS SET_SCRATCH_BACKING_VA=0x11 GET_TILE_CONFIG SET_TRAP_HANDLER
          GET_PROCESS_APERTURES_NEW ACQUIRE_VM ALLOC_MEMORY_OF_GPU FREE_MEMORY_OF_GPU
          MAP_MEMORY_TO_GPU UNMAP_MEMORY_FROM_GPU SET_CU_MASK GET_QUEUE_WAVE_STATE GET_DMABUF_INFO
          IMPORT_DMABUF ALLOC_QUEUE_GWS SMI_EVENTS SVM SET_XNACK_MODE CRIU_OP AVAILABLE_MEMORY
          """);
  private static final Map<Long, String> NVIDIA =
      EnumNames.enumerate(
          "NV_ESC_",
          """
          RM_ALLOC_MEMORY=0x27 RM_ALLOC_OBJECT RM_FREE RM_CONTROL RM_ALLOC RM_DUP_OBJECT=0x34
          RM_SHARE RM_IDLE_CHANNELS=0x41 RM_VID_HEAP_CONTROL=0x4a RM_ACCESS_REGISTRY=0x4d
          RM_MAP_MEMORY RM_UNMAP_MEMORY RM_GET_EVENT_DATA=0x52 RM_MAP_MEMORY_DMA=0x57
          RM_UNMAP_MEMORY_DMA RM_UPDATE_DEVICE_MAPPING_INFO=0x5e CARD_INFO=200 REGISTER_FD
          ALLOC_OS_EVENT=206 FREE_OS_EVENT STATUS_CODE=209 CHECK_VERSION_STR IOCTL_XFER_CMD
          ATTACH_GPUS_TO_FD QUERY_DEVICE_INTR SYS_PARAMS EXPORT_TO_DMABUF_FD=217 WAIT_OPEN_COMPLETE
          """);

  /** These are whole request numbers, with no type or size in them. */
  private static final Map<Long, String> UVM =
      EnumNames.enumerate(
          "UVM_",
          """
          CREATE_RANGE_GROUP=23 DESTROY_RANGE_GROUP REGISTER_GPU_VASPACE UNREGISTER_GPU_VASPACE
          REGISTER_CHANNEL UNREGISTER_CHANNEL ENABLE_PEER_ACCESS DISABLE_PEER_ACCESS SET_RANGE_GROUP
          MAP_EXTERNAL_ALLOCATION=33 FREE REGISTER_GPU=37 UNREGISTER_GPU PAGEABLE_MEM_ACCESS
          MIGRATE=51 MAP_DYNAMIC_PARALLELISM_REGION=65 UNMAP_EXTERNAL ALLOC_SEMAPHORE_POOL=68
          VALIDATE_VA_RANGE=72 CREATE_EXTERNAL_RANGE INITIALIZE=0x30000001 DEINITIALIZE
          """);

  private static final String FIELD = "(0|0x\\p{XDigit}{1,8})";
  private static final Pattern PARTS =
      Pattern.compile("_IOC\\(([\\w|]+), " + FIELD + ", " + FIELD + ", " + FIELD + "\\)");
  private static final Pattern NUMBER = Pattern.compile(FIELD + "\\b(?! /\\* [A-Z])");
  private static final Pattern SYMBOLS = Pattern.compile("[A-Z]\\w+( or [A-Z]\\w+){0,20}");

  private Ioctls() {}

  /** Returns the {@code gpu.api} of the driver behind a path, or null if it is no GPU's. */
  public static @Nullable String driver(String path) {
    if (path.equals("/dev/kfd")) {
      return "kfd";
    }
    if (path.startsWith("/dev/nvidia")) {
      return "nvidia";
    }
    return path.matches("/dev/dri/(renderD\\d+|card\\d+|by-path/.+)") ? "drm" : null;
  }

  /** Names the request with which {@code text} starts, made to a node if that is known. */
  public static String name(String text, @Nullable String node) {
    long request;
    Matcher parts = PARTS.matcher(text);
    Matcher number = NUMBER.matcher(text);
    if (parts.lookingAt()) {
      String access = parts.group(1);
      long direction = (access.contains("READ") ? 2 : 0) | (access.contains("WRITE") ? 1 : 0);
      request =
          direction << 30
              | Long.decode(parts.group(4)) << 16
              | Long.decode(parts.group(2)) << 8
              | Long.decode(parts.group(3));
    } else if (number.lookingAt()) {
      request = Long.decode(number.group(1));
    } else {
      Matcher symbols = SYMBOLS.matcher(text);
      return symbols.find() ? symbols.group() : "ioctl";
    }
    String name = node == null ? null : known(request, node);
    return name != null ? name : "ioctl 0x" + Long.toHexString(request);
  }

  private static @Nullable String known(long request, String node) {
    long type = (request >> 8) & 0xff;
    if (node.startsWith("/dev/nvidia-uvm")) {
      return UVM.get(request);
    }
    if (node.startsWith("/dev/nvidia") && type == 'F') {
      return NVIDIA.get(request & 0xff);
    }
    return node.equals("/dev/kfd") && type == 'K' ? KFD.get(request & 0xff) : null;
  }
}
