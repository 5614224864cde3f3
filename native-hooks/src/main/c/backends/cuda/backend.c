// Traces CUDA through wrappers of the driver, or with `cupti=true` through CUPTI. Every runtime
// loads the driver library and then calls dlsym, and that is when CUPTI is attached.
#include "interpose/backend.h"

#include <dlfcn.h>
#include <errno.h>

#include "backends/cuda/activity.h"
#include "backends/cuda/calls.h"
#include "backends/cuda/commands.h"
#include "backends/cuda/devices.h"
#include "backends/cuda/functions.h"
#include "backends/cuda/libraries.h"
#include "backends/cuda/origins.h"
#include "backends/cuda/subscription.h"
#include "backends/cuda/wrappers.h"
#include "backends/demangle.h"
#include "backends/polling.h"
#include "calls/trace.h"

static atomic_bool collecting;

static uint32_t enable_callbacks(void *subscriber) {
  for (uint32_t domain = GS_CUPTI_CB_DOMAIN_DRIVER_API; domain <= GS_CUPTI_CB_DOMAIN_RUNTIME_API;
       domain++) {
    for (uint32_t id = 1; id < GS_CUDA_MAX_FUNCTIONS; id++) {
      const char *name = NULL;
      if (gs_nvidia.cuptiGetCallbackName(domain, id, &name) != 0 || !name) continue;
      // CUPTI may refuse a function that this driver lacks, which nobody can call either.
      if (gs_cuda_learn_function(domain, id, name)) {
        gs_nvidia.cuptiEnableCallback(1, subscriber, domain, id);
      }
    }
  }
  // The first releases of CUPTI 12 lack this one.
  gs_nvidia.cuptiEnableCallback(1, subscriber, GS_CUPTI_CB_DOMAIN_STATE,
                                GS_CUPTI_CBID_STATE_FATAL_ERROR);
  return gs_nvidia.cuptiEnableCallback(1, subscriber, GS_CUPTI_CB_DOMAIN_RESOURCE,
                                       GS_CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
}

static bool attach(void) {
  if (!gs_cuda_load()) return false;
  gs_cuda_prepare_calls();

  // Subscribing comes first because only it reveals another profiler, whose buffers and clock the
  // activity functions would silently replace.
  void *subscriber = NULL;
  uint32_t result = gs_cuda_subscribe(&subscriber, gs_cuda_callback);
  if (result == GS_CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    gs_notice("CUPTI is taken by another profiler" GS_WITHOUT_CUPTI);
    return false;
  }
  if (!result) {
    result = enable_callbacks(subscriber);
    if (!result && gs_tracing(GS_DEVICE)) result = gs_cuda_start_activity();
    if (result && !gs_cupti_has_failed) gs_nvidia.cuptiUnsubscribe(subscriber);
  }
  if (gs_cupti_has_failed) return false;
  if (result) {
    gs_notice("CUPTI did not start: %s" GS_WITHOUT_CUPTI, gs_cupti_result_name(result));
    return false;
  }
  atomic_store(&collecting, true);
  gs_cuda_start_calls();
  return true;
}

// Other threads do not wait for the one that attaches: they may hold the loader's lock.
static void libraries_settled(void) {
  if (!gs_cuda_driver_seen() || (!gs_tracing(GS_API) && !gs_tracing(GS_DEVICE))) return;
  gs_find_demangler();
  if (!gs_option_enabled("cupti") || !gs_cuda_takes_try_at_cupti()) return;
  int saved_errno = errno;
  if (!attach()) {
    gs_cupti_is_unusable = true;
  } else if (atomic_exchange(&gs_cupti_is_unusable, false)) {
    gs_notice("CUPTI is used from now on, since the application has loaded it");
  }
  dlerror();  // the places where CUPTI was not are no business of the application's
  errno = saved_errno;
}

static void poll(bool last) {
  static bool guarded;
  if (gs_cuda_work_outstanding() || gs_cuda_has_met_a_device()) gs_guard_exit(&guarded);
  gs_cuda_describe_devices();
  gs_cuda_collect_commands(last);
  if (atomic_load(&collecting)) gs_cuda_collect_activity(last);
  if (last) atomic_store(&collecting, false);
}

const gs_backend gs_cuda_backend = {
    .providers = {&gs_cuda_provider},
    .library_loaded = gs_cuda_note_library,
    .libraries_settled = libraries_settled,
    .poll = poll,
};
