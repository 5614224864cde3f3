#include "backends/driver/ioctl.h"

#include <errno.h>
#include <stdio.h>
#include <sys/ioctl.h>

#include "backends/driver/failures.h"
#include "backends/driver/kfd.h"
#include "backends/driver/nodes.h"
#include "backends/driver/nvidia.h"
#include "backends/functions.h"
#include "backends/polling.h"

typedef struct {
  gs_driver driver;
  gs_drm_module module;
  uint32_t mask, value;
  unsigned traits;
  const char *text;
  _Atomic gs_function function;
} known_ioctl;

#define ROW(driver, module, mask, name, value, traits) \
  {driver, module, mask, value, traits, .text = name},
#define KFD_IOCTL(name, ...) ROW(GS_KFD_DRIVER, 0, _IOC_NRMASK, #name, __VA_ARGS__)
#define AMD_KFD_IOCTL KFD_IOCTL
#define DRM_IOCTL(name, ...) ROW(GS_DRM_DRIVER, GS_ANY_DRM, _IOC_NRMASK, #name, __VA_ARGS__)
#define AMDGPU_IOCTL(name, ...) ROW(GS_DRM_DRIVER, GS_AMDGPU, _IOC_NRMASK, #name, __VA_ARGS__)
#define FORMER_I915_IOCTL(name, ...) ROW(GS_DRM_DRIVER, GS_I915, UINT32_MAX, #name, __VA_ARGS__)
#define I915_IOCTL(name, ...) ROW(GS_DRM_DRIVER, GS_I915, _IOC_NRMASK, #name, __VA_ARGS__)
#define XE_IOCTL(name, ...) ROW(GS_DRM_DRIVER, GS_XE, _IOC_NRMASK, #name, __VA_ARGS__)
#define NVIDIA_IOCTL(name, ...) ROW(GS_NVIDIA_DRIVER, 0, _IOC_NRMASK, #name, __VA_ARGS__)
#define UVM_IOCTL(name, ...) ROW(GS_UVM_DRIVER, 0, UINT32_MAX, #name, __VA_ARGS__)
static known_ioctl known[] = {
#include "backends/driver/ioctls.def"
};

static known_ioctl *find(gs_driver driver, int descriptor, uint32_t request) {
  bool is_drivers_own = driver == GS_DRM_DRIVER && gs_is_drm_drivers_own(request);
  gs_drm_module module = is_drivers_own ? gs_drm_module_at(descriptor) : GS_ANY_DRM;
  for (known_ioctl *row = known; row < known + sizeof known / sizeof *known; row++) {
    if (row->driver == driver && row->module == module && (request & row->mask) == row->value) {
      return row;
    }
  }
  return NULL;
}

static gs_name name_by_number(gs_driver driver, uint32_t request) {
  static const char *const PREFIXES[] = {[GS_KFD_DRIVER] = "AMDKFD_IOC",
                                         [GS_DRM_DRIVER] = "DRM_IOCTL",
                                         [GS_NVIDIA_DRIVER] = "NV_ESC",
                                         [GS_UVM_DRIVER] = "UVM"};
  char text[32];
  snprintf(text, sizeof text, "%s_0x%02x", PREFIXES[driver],
           driver == GS_UVM_DRIVER ? request : _IOC_NR(request));
  return gs_intern(text);
}

// The request's own type decides, because a descriptor can be closed and reused unseen. UVM's
// requests have no type. Terminals and frame buffers share two of the letters, but give no size.
static gs_driver driver_of(uint32_t request, gs_node node) {
  switch (_IOC_TYPE(request)) {
    case 'K':
      return _IOC_SIZE(request) || node.driver == GS_KFD_DRIVER ? GS_KFD_DRIVER : GS_NO_DRIVER;
    case 'd':
      return GS_DRM_DRIVER;
    case 'F':
      return node.driver == GS_NVIDIA_DRIVER ? GS_NVIDIA_DRIVER : GS_NO_DRIVER;
    case 0:
      return node.driver == GS_UVM_DRIVER ? GS_UVM_DRIVER : GS_NO_DRIVER;
    default:
      return GS_NO_DRIVER;
  }
}

static bool is_expected(int error, unsigned traits) {
  bool will_be_retried = error == EINTR || error == EAGAIN;
  bool timed_out = error == ETIME || error == ETIMEDOUT;
  return will_be_retried || (timed_out && (traits & GS_IDLES)) || (traits & GS_PROBES);
}

bool gs_count_as_background(unsigned traits) {
  if (gs_inside_call() || !((traits & GS_IDLES) || gs_polling())) return false;
  gs_count_loss(GS_LOSS_BACKGROUND_WAIT, 1);
  return true;
}

static int trace(int descriptor, unsigned long request, void *argument) {
  gs_node node = gs_node_of(descriptor);
  gs_driver driver = driver_of((uint32_t)request, node);
  if (!driver) return ioctl(descriptor, request, argument);

  known_ioctl *row = find(driver, descriptor, (uint32_t)request);
  // Libraries try ioctls that are newer than this table, and cope with a refusal.
  unsigned traits = row ? row->traits : GS_PROBES;
  if (gs_count_as_background(traits)) return ioctl(descriptor, request, argument);

  gs_call call;
  gs_api api = gs_api_of(driver);
  gs_function function = row ? gs_cached_function(&row->function, api, row->text)
                             : (gs_function){name_by_number(driver, (uint32_t)request), .api = api};
  gs_begin_function(&call, GS_DRIVER, function);
  if (node.driver == driver) gs_put(&call.record, &GS_DEVICE_NODE, node.path);
  if (function.traits & GS_FN_PINS) gs_put(&call.record, &GS_MEMORY_PINNED, true);
  uint64_t freed = driver == GS_KFD_DRIVER ? gs_kfd_before((uint32_t)request, argument) : 0;

  int result = ioctl(descriptor, request, argument);
  int error = errno;

  if (result < 0) gs_put_errno(&call.record, error, is_expected(error, traits));
  if (driver == GS_KFD_DRIVER && (result >= 0 || error != EFAULT)) {
    gs_kfd_describe(&call.record, (uint32_t)request, argument, result >= 0, freed);
  }
  if (result == 0 && api == GS_NVIDIA) {
    gs_put_nvidia_status(&call.record, driver, (uint32_t)request, argument,
                         traits & (GS_ASKS | GS_PROBES));
  }
  gs_end(&call);
  errno = error;
  return result;
}

int gs_traced_ioctl(int descriptor, unsigned long request, void *argument) {
  return gs_tracing(GS_DRIVER) ? trace(descriptor, request, argument)
                               : ioctl(descriptor, request, argument);
}

int gs_traced_ioctl_in_call(int descriptor, unsigned long request, void *argument) {
  return gs_inside_call() ? gs_traced_ioctl(descriptor, request, argument)
                          : ioctl(descriptor, request, argument);
}
