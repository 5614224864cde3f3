package io.gpuspan.tools.read.entry;

import java.util.HashMap;
import java.util.List;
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
          GET_VERSION=0x01 CREATE_QUEUE DESTROY_QUEUE SET_MEMORY_POLICY GET_CLOCK_COUNTERS
          GET_PROCESS_APERTURES UPDATE_QUEUE CREATE_EVENT DESTROY_EVENT SET_EVENT RESET_EVENT
          WAIT_EVENTS SET_SCRATCH_BACKING_VA=0x11 GET_TILE_CONFIG SET_TRAP_HANDLER
          GET_PROCESS_APERTURES_NEW ACQUIRE_VM ALLOC_MEMORY_OF_GPU FREE_MEMORY_OF_GPU
          MAP_MEMORY_TO_GPU UNMAP_MEMORY_FROM_GPU SET_CU_MASK GET_QUEUE_WAVE_STATE GET_DMABUF_INFO
          IMPORT_DMABUF ALLOC_QUEUE_GWS SMI_EVENTS SVM SET_XNACK_MODE CRIU_OP AVAILABLE_MEMORY
          EXPORT_DMABUF RUNTIME_ENABLE DBG_TRAP CREATE_PROCESS PROFILER IPC_IMPORT_HANDLE=0x80
          IPC_EXPORT_HANDLE CROSS_MEMORY_COPY=0x83 RLC_SPM PC_SAMPLE PROFILER AIS_OP
          """);
  private static final Map<Long, String> NVIDIA =
      EnumNames.enumerate(
          "NV_ESC_",
          """
          RM_ALLOC_MEMORY=0x27 RM_ALLOC_OBJECT RM_FREE RM_CONTROL RM_ALLOC RM_CONFIG_GET=0x32
          RM_CONFIG_SET RM_DUP_OBJECT RM_SHARE RM_CONFIG_GET_EX=0x37 RM_CONFIG_SET_EX RM_I2C_ACCESS
          RM_IDLE_CHANNELS=0x41 RM_VID_HEAP_CONTROL=0x4a RM_ACCESS_REGISTRY=0x4d RM_MAP_MEMORY
          RM_UNMAP_MEMORY RM_GET_EVENT_DATA=0x52 RM_ALLOC_CONTEXT_DMA2=0x54
          RM_ADD_VBLANK_CALLBACK=0x56 RM_MAP_MEMORY_DMA RM_UNMAP_MEMORY_DMA RM_BIND_CONTEXT_DMA
          RM_EXPORT_OBJECT_TO_FD=0x5c RM_IMPORT_OBJECT_FROM_FD RM_UPDATE_DEVICE_MAPPING_INFO
          RM_LOCKLESS_DIAGNOSTIC CARD_INFO=200 REGISTER_FD ALLOC_OS_EVENT=206 FREE_OS_EVENT
          STATUS_CODE=209 CHECK_VERSION_STR IOCTL_XFER_CMD ATTACH_GPUS_TO_FD QUERY_DEVICE_INTR
          SYS_PARAMS NUMA_INFO SET_NUMA_STATUS EXPORT_TO_DMABUF_FD WAIT_OPEN_COMPLETE
          """);

  /** These are whole request numbers, with no type or size in them. */
  private static final Map<Long, String> UVM =
      EnumNames.enumerate(
          "UVM_",
          """
          INITIALIZE=0x30000001 DEINITIALIZE CREATE_RANGE_GROUP=23 DESTROY_RANGE_GROUP
          REGISTER_GPU_VASPACE UNREGISTER_GPU_VASPACE REGISTER_CHANNEL UNREGISTER_CHANNEL
          ENABLE_PEER_ACCESS DISABLE_PEER_ACCESS SET_RANGE_GROUP MAP_EXTERNAL_ALLOCATION=33 FREE
          REGISTER_GPU=37 UNREGISTER_GPU PAGEABLE_MEM_ACCESS PREVENT_MIGRATION_RANGE_GROUPS
          ALLOW_MIGRATION_RANGE_GROUPS SET_PREFERRED_LOCATION UNSET_PREFERRED_LOCATION
          ENABLE_READ_DUPLICATION DISABLE_READ_DUPLICATION SET_ACCESSED_BY UNSET_ACCESSED_BY
          MIGRATE=51 MIGRATE_RANGE_GROUP=53 MAP_DYNAMIC_PARALLELISM_REGION=65 UNMAP_EXTERNAL
          ALLOC_SEMAPHORE_POOL=68 CLEAN_UP_ZOMBIE_RESOURCES PAGEABLE_MEM_ACCESS_ON_GPU
          POPULATE_PAGEABLE VALIDATE_VA_RANGE CREATE_EXTERNAL_RANGE MAP_EXTERNAL_SPARSE
          MM_INITIALIZE ALLOC_DEVICE_P2P=78 CLEAR_ALL_ACCESS_COUNTERS DISCARD
          """);

  private static final Map<Long, String> DRM =
      EnumNames.enumerate(
          "DRM_IOCTL_",
          """
          VERSION=0x00 GET_UNIQUE GET_MAGIC GET_CLIENT=0x05 GEM_CLOSE=0x09 GEM_FLINK GEM_OPEN
          GET_CAP SET_CLIENT_CAP AUTH_MAGIC=0x11 PRIME_HANDLE_TO_FD=0x2d PRIME_FD_TO_HANDLE
          SYNCOBJ_CREATE=0xbf SYNCOBJ_DESTROY SYNCOBJ_HANDLE_TO_FD SYNCOBJ_FD_TO_HANDLE SYNCOBJ_WAIT
          SYNCOBJ_RESET SYNCOBJ_SIGNAL SYNCOBJ_TIMELINE_WAIT=0xca SYNCOBJ_QUERY SYNCOBJ_TRANSFER
          SYNCOBJ_TIMELINE_SIGNAL SYNCOBJ_EVENTFD=0xcf SET_CLIENT_NAME=0xd1
          """);
  private static final Map<Long, String> AMDGPU =
      EnumNames.enumerate(
          "DRM_IOCTL_AMDGPU_",
          """
          GEM_CREATE=0x40 GEM_MMAP CTX BO_LIST CS INFO GEM_METADATA GEM_WAIT_IDLE GEM_VA WAIT_CS
          GEM_OP=0x50 GEM_USERPTR WAIT_FENCES VM FENCE_TO_HANDLE SCHED USERQ USERQ_SIGNAL USERQ_WAIT
          GEM_LIST_HANDLES
          """);
  private static final Map<Long, String> I915 =
      EnumNames.enumerate(
          "DRM_IOCTL_I915_",
          """
          GETPARAM=0x46 GEM_BUSY=0x57 GEM_CREATE=0x5b GEM_CREATE_EXT=0x7c GEM_MMAP=0x5e
          GEM_MMAP_OFFSET=0x64 GEM_SET_DOMAIN=0x5f GEM_SET_TILING=0x61 GEM_GET_TILING
          GEM_GET_APERTURE GEM_EXECBUFFER2_WR=0x69 GEM_WAIT=0x6c GEM_CONTEXT_CREATE_EXT
          GEM_CONTEXT_DESTROY REG_READ=0x71 GET_RESET_STATS GEM_USERPTR GEM_CONTEXT_GETPARAM
          GEM_CONTEXT_SETPARAM QUERY=0x79 GEM_VM_CREATE GEM_VM_DESTROY
          """);
  private static final Map<Long, String> XE =
      EnumNames.enumerate(
          "DRM_IOCTL_XE_",
          """
          DEVICE_QUERY=0x40 GEM_CREATE GEM_MMAP_OFFSET VM_CREATE VM_DESTROY VM_BIND
          EXEC_QUEUE_CREATE EXEC_QUEUE_DESTROY EXEC_QUEUE_GET_PROPERTY EXEC WAIT_USER_FENCE
          OBSERVATION MADVISE VM_QUERY_MEM_RANGE_ATTRS EXEC_QUEUE_SET_PROPERTY VM_GET_PROPERTY
          """);

  /** Whole requests, each of which has passed its number on to a successor with another name. */
  private static final Map<Long, String> FORMER_I915 =
      EnumNames.enumerate(
          "DRM_IOCTL_I915_",
          """
          GEM_MMAP_GTT=0xc0106464 GEM_EXECBUFFER2=0x40406469 GEM_CONTEXT_CREATE=0xc008646d
          """);

  /** A kernel module behind DRM nodes, and the request with which a runtime begins to use it. */
  private enum DrmModule {
    AMDGPU(0x40206445L),
    I915(0xc0106446L),
    XE(0xc0286440L);

    private final long firstQuery;

    DrmModule(long firstQuery) {
      this.firstQuery = firstQuery;
    }

    @Nullable String nameOf(long request) {
      return switch (this) {
        case AMDGPU -> Ioctls.AMDGPU.get(request & 0xff);
        case I915 -> FORMER_I915.getOrDefault(request, Ioctls.I915.get(request & 0xff));
        case XE -> Ioctls.XE.get(request & 0xff);
      };
    }

    boolean owns(String name) {
      return name.startsWith("DRM_IOCTL_" + this + "_");
    }
  }

  private static final int MAX_NODES = 1000;
  private static final String FIELD = "(0|0x\\p{XDigit}{1,8})";
  private static final Pattern PARTS =
      Pattern.compile("_IOC\\(([\\w|]+), " + FIELD + ", " + FIELD + ", " + FIELD + "\\)");
  private static final Pattern NUMBER = Pattern.compile(FIELD + "\\b(?! /\\* [A-Z])");
  private static final Pattern SYMBOLS = Pattern.compile("[A-Z]\\w+( or [A-Z]\\w+){0,20}");

  /** strace does not print which module serves a node, so that is learned from the requests. */
  private final Map<String, DrmModule> modules = new HashMap<>();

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

  /**
   * Names the request with which {@code text} starts, by what earlier ones have shown of its node.
   */
  public String nameOf(String text, @Nullable String node) {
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
      return symbols.find() ? choose(symbols.group(), node) : "ioctl";
    }
    String name = node == null ? null : known(request, node);
    return name != null ? name : "ioctl 0x" + Long.toHexString(request);
  }

  private @Nullable String known(long request, String node) {
    long type = (request >> 8) & 0xff;
    if (node.startsWith("/dev/nvidia-uvm")) {
      return UVM.get(request);
    }
    if (node.startsWith("/dev/nvidia") && type == 'F') {
      return NVIDIA.get(request & 0xff);
    }
    if (node.startsWith("/dev/dri/") && type == 'd') {
      return drm(request, node);
    }
    return node.equals("/dev/kfd") && type == 'K' ? KFD.get(request & 0xff) : null;
  }

  private @Nullable String drm(long request, String node) {
    for (DrmModule module : DrmModule.values()) {
      if (request == module.firstQuery) {
        learn(node, module);
      }
    }
    DrmModule module = modules.get(node);
    return DRM.getOrDefault(request & 0xff, module == null ? null : module.nameOf(request));
  }

  /** strace prints "A or B" for a request that two modules have. */
  private String choose(String symbols, @Nullable String node) {
    if (node == null) {
      return symbols;
    }
    List<String> names = List.of(symbols.split(" or ", -1));
    for (DrmModule module : DrmModule.values()) {
      if (names.contains(module.nameOf(module.firstQuery))) {
        learn(node, module);
      }
    }
    DrmModule module = modules.get(node);
    List<String> own = module == null ? List.of() : names.stream().filter(module::owns).toList();
    return own.size() == 1 ? own.get(0) : symbols;
  }

  private void learn(String node, DrmModule module) {
    if (modules.size() < MAX_NODES) {
      modules.putIfAbsent(node, module);
    }
  }
}
