#include "backends/rocm/hsa/profilers.h"

#include "calls/trace.h"

static _Atomic gs_name waiting, sdk;
static atomic_bool tools_were_ruled_on;

void gs_hsa_look_for_profiler(const gs_library *library) {
  const char *path = *library->path ? library->path : "java";
  if (gs_library_symbol(library, "rocprofiler_set_api_table")) sdk = gs_intern(path);
  if (gs_library_symbol(library, "HSA_AMD_TOOL_PRIORITY") && gs_library_symbol(library, "OnLoad") &&
      !gs_library_symbol(library, "roctracer_enable_op_callback")) {
    waiting = gs_intern(path);
  }
}

const char *gs_hsa_waiting_profiler(void) { return waiting ? gs_name_text(waiting) : NULL; }

// Recent releases can register with rocprofiler although no profiler runs, and then load no tools
// unless this is set. rocprofiler-sdk sets it to 0 on getting the tables, just before it is read.
char *gs_hsa_allow_tools(char *setting) {
  tools_were_ruled_on = setting != NULL;
  return setting || waiting ? setting : "1";
}

const char *gs_hsa_exclusive_profiler(void) {
  return tools_were_ruled_on && sdk ? gs_name_text(sdk) : NULL;
}
