// Opens and ioctls on GPU device nodes. Only the imports of GPU libraries are redirected, so the
// JVM's and the application's own system calls cost nothing more.
#include "interpose/backend.h"

#include <string.h>

#include "backends/driver/icds.h"
#include "backends/driver/ioctl.h"
#include "backends/driver/nodes.h"
#include "backends/driver/threads.h"
#include "calls/trace.h"

static bool is_named(const gs_library *library, const char *prefix) {
  return strncmp(library->file, prefix, strlen(prefix)) == 0;
}

static bool is_rocm(const gs_library *library) {
  return is_named(library, "libhsakmt") || is_named(library, "libhsa-runtime64") ||
         is_named(library, "libamdhip64");
}

// Besides ROCm and the OpenCL ICDs.
static bool is_compute_driver(const gs_library *library) {
  return is_named(library, "libcuda.so") || is_named(library, "libze_intel_gpu");
}

static void library_loaded(const gs_library *library) {
  bool rocm = is_rocm(library);
  if (rocm) gs_claim_threads_of(library);

  if (!gs_tracing(GS_DRIVER)) return;
  if (rocm || gs_note_icd(library) || is_compute_driver(library)) {
    gs_trace_opens(library);
    gs_library_patch(library, "ioctl", gs_traced_ioctl);
  } else if (is_named(library, "libdrm")) {
    gs_trace_closes(library);
    gs_library_patch(library, "ioctl", gs_traced_ioctl_in_call);
  }
}

extern const gs_provider gs_hsakmt_provider;

const gs_backend gs_driver_backend = {
    .providers = {&gs_hsakmt_provider},
    .library_loaded = library_loaded,
    .libraries_settled = gs_write_new_icds,
};
