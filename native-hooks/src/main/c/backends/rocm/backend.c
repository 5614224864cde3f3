// The ROCm back end: HIP is wrapped (hip/), and ROCr beneath it hands over its tables (hsa/).
//
// This file gets ROCr to load this library as a tool. ROCr reads HSA_TOOLS_LIB for that, so its own
// import of getenv is redirected: the environment stays as it is, and child processes inherit
// nothing.
#include "interpose/backend.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/demangle.h"
#include "backends/polling.h"
#include "backends/rocm/hip/virtual.h"
#include "backends/rocm/hsa/calls.h"
#include "backends/rocm/hsa/completion.h"
#include "backends/rocm/hsa/profilers.h"
#include "backends/rocm/hsa/queues.h"
#include "backends/rocm/hsa/tool.h"

static atomic_bool runtime_loaded;

static char *tool_libraries(char *own) {
  static _Thread_local char *list;
  // Its tables would replace those of the first, whose calls would then end in the wrong runtime.
  if (gs_hsa_is_attached()) {
    gs_hsa_step_aside("a second copy of its runtime has started, and only the first is followed");
    return own;
  }
  if (!own || !*own) return GS_THIS_LIBRARY;
  // The user's tools load first, so that OnLoad can see whether they replaced any functions.
  free(list);
  if (asprintf(&list, "%s " GS_THIS_LIBRARY, own) < 0) list = NULL;
  return list ? list : own;
}

static char *runtime_getenv(const char *name) {
  char *value = getenv(name);
  if (strcmp(name, "HSA_TOOLS_LIB") == 0) return tool_libraries(value);
  if (strcmp(name, "HSA_TOOLS_ROCPROFILER_V1_TOOLS") == 0) return gs_hsa_allow_tools(value);
  return value;
}

static void library_loaded(const gs_library *library) {
  gs_hsa_look_for_profiler(library);
  if (gs_library_symbol(library, "hsa_amd_memory_pool_allocate")) {
    gs_library_patch(library, "getenv", runtime_getenv);
    runtime_loaded = true;
  }
}

static void libraries_settled(void) {
  if (runtime_loaded) gs_find_demangler();
}

// The tables come too late for the call that starts the runtime.
static int (*real_hsa_init)(void);

static int traced_hsa_init(void) {
  gs_call call;
  GS_HSA_BEGIN(&call, hsa_init);
  int status = gs_hsa_end(&call, real_hsa_init());
  if (!status) gs_hsa_expect_tables();
  return status;
}

static void poll(bool last) {
  static bool guarded;
  if (gs_hsa_is_attached()) gs_guard_exit(&guarded);
  gs_hsa_check_queues(last);
  gs_hsa_collect(last);
}

static const gs_hook HOOKS[] = {
    {"hsa_init", traced_hsa_init, (void **)&real_hsa_init},
    {"hsa_amd_vmem_handle_create", gs_hip_create_handle,
     (void **)&gs_real_hsa_amd_vmem_handle_create},
    {"hsa_amd_vmem_handle_release", gs_hip_release_handle,
     (void **)&gs_real_hsa_amd_vmem_handle_release},
};

static const gs_provider ROCR = {
    .marker = "hsa_amd_memory_pool_allocate",
    .hooks = HOOKS,
    .hook_count = sizeof HOOKS / sizeof *HOOKS,
};

extern const gs_provider gs_hip_provider;

const gs_backend gs_rocm_backend = {
    .providers = {&ROCR, &gs_hip_provider},
    .library_loaded = library_loaded,
    .libraries_settled = libraries_settled,
    .poll = poll,
};
