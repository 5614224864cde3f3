#include "backends/driver/nodes.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "backends/driver/failures.h"
#include "calls/trace.h"
#include "record/settings.h"

gs_field GS_DEVICE_NODE = {.attribute = "gpu.device.node", .type = GS_STRING};

// By descriptor: 0 until it has been looked at, then KNOWN | module << 40 | driver << 32 | path.
enum { DESCRIPTORS = 1 << 16 };
#define KNOWN (UINT64_C(1) << 63)
static _Atomic uint64_t nodes[DESCRIPTORS];

static bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

static gs_driver driver_of(const char *path) {
  if (!path || !starts_with(path, "/dev/")) return GS_NO_DRIVER;
  if (strcmp(path, "/dev/kfd") == 0) return GS_KFD_DRIVER;
  if (starts_with(path, "/dev/dri/")) return GS_DRM_DRIVER;
  if (starts_with(path, "/dev/nvidia-uvm")) return GS_UVM_DRIVER;
  return starts_with(path, "/dev/nvidia") ? GS_NVIDIA_DRIVER : GS_NO_DRIVER;
}

gs_api gs_api_of(gs_driver driver) {
  return driver == GS_KFD_DRIVER ? GS_KFD : driver == GS_DRM_DRIVER ? GS_DRM : GS_NVIDIA;
}

static gs_node node_at(const char *path) {
  gs_driver driver = driver_of(path);
  return (gs_node){driver, driver ? gs_intern(path) : 0};
}

static void set_entry(int descriptor, uint64_t entry) {
  if ((unsigned)descriptor < DESCRIPTORS) {
    atomic_store_explicit(&nodes[descriptor], entry, memory_order_release);
  }
}

static void remember(int descriptor, gs_node node) {
  set_entry(descriptor, KNOWN | (uint64_t)node.driver << 32 | node.path);
}

// For a descriptor that was duplicated, or opened by some other library.
static gs_node ask_kernel(int descriptor) {
  char link[32], path[64] = {0};
  int saved_errno = errno;
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  bool found = readlink(link, path, sizeof path - 1) > 0;
  errno = saved_errno;
  gs_node node = node_at(path);
  if (found) remember(descriptor, node);
  return node;
}

static uint64_t entry_of(int descriptor) {
  if ((unsigned)descriptor >= DESCRIPTORS) return 0;
  return atomic_load_explicit(&nodes[descriptor], memory_order_acquire);
}

gs_node gs_node_of(int descriptor) {
  uint64_t entry = entry_of(descriptor);
  return entry ? (gs_node){(uint8_t)(entry >> 32), (gs_name)entry} : ask_kernel(descriptor);
}

gs_drm_module gs_drm_module_at(int descriptor) {
  uint64_t entry = entry_of(descriptor);
  gs_drm_module module = (uint8_t)(entry >> 40);
  if (module) return module;
  module = gs_ask_drm_module(descriptor);
  if (entry) {
    atomic_compare_exchange_strong(&nodes[descriptor], &entry, entry | (uint64_t)module << 40);
  }
  return module;
}

static bool is_one_gpus_node(const char *path) {
  return starts_with(path, "/dev/dri/") || fnmatch("/dev/nvidia[0-9]*", path, 0) == 0;
}

// Runtimes find their GPUs by trying every node that might exist, and a container or batch job is
// refused those of other jobs with EPERM. Some of NVIDIA's capability nodes are root's on purpose.
static bool is_routine(const char *path, int error) {
  if (error == ENOENT || error == ENODEV || error == ENXIO || error == EINTR) return true;
  return starts_with(path, "/dev/nvidia-caps/") || (error == EPERM && is_one_gpus_node(path));
}

static bool begin_open(gs_call *call, gs_node node) {
  if (!node.driver || !gs_tracing(GS_DRIVER)) return false;
  gs_begin(call, GS_DRIVER, gs_api_of(node.driver), GS_OTHER, GS_NAME("open"));
  gs_put(&call->record, &GS_DEVICE_NODE, node.path);
  return true;
}

static void end_open(gs_call *call, const char *path, int descriptor) {
  int error = errno;
  if (descriptor < 0) gs_put_errno(&call->record, error, is_routine(path, error));
  gs_end(call);
  if (call->record.error && (error == EACCES || error == EPERM)) gs_advise_on_access(path, error);
  errno = error;
}

// What a library built with _FORTIFY_SOURCE calls.
int __open_2(const char *path, int flags);
int __open64_2(const char *path, int flags);

// Each wrapper calls its own namesake, which a preloaded library may have replaced. A `mode` that
// the caller did not pass is whatever the register held, and is ignored for the same reason.
#define OPENS(X)                                                                           \
  X(open, (const char *path, int flags, mode_t mode), (path, flags, mode))                 \
  X(open64, (const char *path, int flags, mode_t mode), (path, flags, mode))               \
  X(openat, (int at, const char *path, int flags, mode_t mode), (at, path, flags, mode))   \
  X(openat64, (int at, const char *path, int flags, mode_t mode), (at, path, flags, mode)) \
  X(__open_2, (const char *path, int flags), (path, flags))                                \
  X(__open64_2, (const char *path, int flags), (path, flags))

#define DEFINE_WRAPPER(name, parameters, arguments) \
  static int traced_##name parameters {             \
    if (gs_forked) return name arguments;           \
    gs_node node = node_at(path);                   \
    gs_call call;                                   \
    bool traced = begin_open(&call, node);          \
    int descriptor = name arguments;                \
    remember(descriptor, node);                     \
    if (traced) end_open(&call, path, descriptor);  \
    return descriptor;                              \
  }
OPENS(DEFINE_WRAPPER)

static int traced_close(int descriptor) {
  set_entry(descriptor, 0);
  return close(descriptor);
}

void gs_trace_opens(const gs_library *library) {
#define PATCH(name, parameters, arguments) gs_library_patch(library, #name, traced_##name);
  OPENS(PATCH)
  gs_trace_closes(library);
}

void gs_trace_closes(const gs_library *library) {
  gs_library_patch(library, "close", traced_close);
}
