// The OpenCL back end. Its provider is the ICD loader, whichever vendor's it is.
#include "interpose/backend.h"

#include "backends/opencl/amd.h"
#include "backends/opencl/callbacks.h"
#include "backends/opencl/commands.h"

#define HOOK(result, name, ...) {#name, (void *)gs_##name, (void **)&gs_cl.name},
static const gs_hook HOOKS[] = {GS_CL_FUNCTIONS(HOOK)};

// What the wrappers call on their own account. All of it is OpenCL 1.0.
static const char *const NEEDED[] = {
    "clGetDeviceInfo", "clGetCommandQueueInfo",   "clReleaseCommandQueue", "clGetMemObjectInfo",
    "clGetImageInfo",  "clGetProgramInfo",        "clGetProgramBuildInfo", "clGetKernelInfo",
    "clGetEventInfo",  "clGetEventProfilingInfo", "clRetainEvent",         "clReleaseEvent",
};

static bool is_complete(const gs_library *provider) {
  for (size_t i = 0; i < sizeof NEEDED / sizeof *NEEDED; i++) {
    if (gs_library_symbol(provider, NEEDED[i])) continue;
    gs_notice("OpenCL calls are not traced: %s lacks %s", provider->path, NEEDED[i]);
    return false;
  }
  return true;
}

static const gs_provider LOADER = {
    .marker = "clEnqueueNDRangeKernel",
    .hooks = HOOKS,
    .hook_count = sizeof HOOKS / sizeof *HOOKS,
    .accept = is_complete,
    .in_any_namespace = true,
};

static void poll(bool last) {
  gs_cl_poll(last);
  gs_cl_poll_callbacks(last);
}

const gs_backend gs_opencl_backend = {
    .providers = {&LOADER},
    .library_loaded = gs_cl_watch_amd,
    .poll = poll,
};
