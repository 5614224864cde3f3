// Finds the profiler that `emit-ranges` writes to. This library's own imports are never redirected,
// so its ranges reach the profiler alone, and do not come back as range spans.
//
// They are started and stopped, not pushed, so the application's stack of ranges stays its own.
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

#include "backends/ranges/nvtx_abi.h"
#include "calls/emission.h"
#include "record/loss.h"

// For NVTX, this library plays the part that the headers do in any other.
enum { FUNCTIONS = GS_NVTX_CBID_CORE_SIZE };
static void *functions[GS_NVTX_CB_MODULE_SIZE][FUNCTIONS];
static void **tables[GS_NVTX_CB_MODULE_SIZE][FUNCTIONS + 1];

static int module_table(int module, void ****table, unsigned *size) {
  if (module < GS_NVTX_CB_MODULE_CORE || module >= GS_NVTX_CB_MODULE_SIZE) return 0;
  for (int id = 1; id < FUNCTIONS; id++) tables[module][id] = &functions[module][id];
  if (table) *table = tables[module];
  if (size) *size = FUNCTIONS;
  return 1;
}

static void ignore_version(uint32_t version) { (void)version; }

static const void *export_table(uint32_t id) {
  static const gs_nvtx_callbacks CALLBACKS = {sizeof CALLBACKS, module_table};
  static const gs_nvtx_version_info VERSION = {sizeof VERSION, GS_NVTX_VERSION, 0, ignore_version};
  if (id == GS_NVTX_ETID_CALLBACKS) return &CALLBACKS;
  return id == GS_NVTX_ETID_VERSIONINFO ? &VERSION : NULL;
}

static bool use(void *start, void *stop) {
  if (!start || !stop) return false;
  gs_profiler.start = start;
  gs_profiler.stop = stop;
  return true;
}

static bool find_nvtx(void) {
  const char *path = getenv(GS_NVTX_VARIABLE);
  void *tool = path && *path ? dlopen(path, RTLD_LAZY) : NULL;
  gs_nvtx_initialize *initialize = tool ? dlsym(tool, "InitializeInjectionNvtx2") : NULL;
  void **core = functions[GS_NVTX_CB_MODULE_CORE];
  return initialize && initialize(export_table) &&
         use(core[GS_NVTX_CBID_CORE_RangeStartA], core[GS_NVTX_CBID_CORE_RangeEnd]);
}

static bool use_roctx(void *library) {
  return use(dlsym(library, "roctxRangeStartA"), dlsym(library, "roctxRangeStop"));
}

// rocprofv3 preloads its ROCTx for --marker-trace. The older profilers leave that to the program,
// and listen only to roctracer's, so that is the first to be loaded here.
static bool find_roctx(void) {
  static const char *const NAMES[] = {"libroctx64.so.4", "libroctx64.so",
                                      "librocprofiler-sdk-roctx.so"};
  if (use_roctx(RTLD_DEFAULT)) return true;
  for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++) {
    void *library = dlopen(NAMES[i], RTLD_LAZY);
    if (library && use_roctx(library)) return true;
  }
  return false;
}

static void find_profiler(void) {
  if (!find_nvtx() && !find_roctx()) {
    gs_notice("emit-ranges found no profiler: " GS_NVTX_VARIABLE
              " names none, and no ROCTx library can be loaded");
  }
  dlerror();
}

static bool is_listening(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_profiler);
  return gs_profiler.start;
}

// No back end runs under `layers=java`, and ranges are emitted all the same.
__attribute__((constructor)) static void offer_profiler(void) {
  gs_profiler.is_listening = is_listening;
}
