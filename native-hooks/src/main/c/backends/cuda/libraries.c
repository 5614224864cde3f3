#include "backends/cuda/libraries.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "record/loss.h"
#include "record/names.h"
#include "record/settings.h"

enum { OLDEST_MAJOR = 12, NEWEST_MAJOR = 13 };

gs_nvidia_functions gs_nvidia;
uint32_t gs_cupti_version;
atomic_bool gs_cupti_has_failed, gs_cupti_is_unusable;

static _Atomic gs_name driver_path, runtime_path, cupti_path;
static atomic_bool was_tried, was_missing;

static void note_first(_Atomic gs_name *path, const gs_library *library, const char *prefix,
                       const char *symbol) {
  if (atomic_load(path) || strncmp(library->file, prefix, strlen(prefix)) != 0) return;
  if (gs_library_symbol(library, symbol)) atomic_store(path, gs_intern_constant(library->path));
}

void gs_cuda_note_library(const gs_library *library) {
  note_first(&driver_path, library, "", "cuInit");
  note_first(&runtime_path, library, "libcudart", "cudaMalloc");
  note_first(&cupti_path, library, "libcupti", "cuptiSubscribe");
}

bool gs_cuda_uses_cupti(void) {
  static atomic_int is_asked_for = -1;
  if (is_asked_for < 0) is_asked_for = gs_option_enabled("cupti");
  return is_asked_for && !gs_cupti_is_unusable && !gs_cupti_has_failed;
}

bool gs_cuda_driver_seen(void) { return atomic_load(&driver_path); }

// The first try ends by marking CUPTI as unusable, which would undo a second that had overtaken it.
bool gs_cuda_takes_try_at_cupti(void) {
  return !atomic_exchange(&was_tried, true) ||
         (cupti_path && gs_cupti_is_unusable && atomic_exchange(&was_missing, false));
}

// A driver serves every older CUPTI but none of a newer major version.
static void *open_newest(const char *folder, const char *below, int driver_major, int flags) {
  int major = driver_major < NEWEST_MAJOR ? driver_major : NEWEST_MAJOR;
  void *cupti = NULL;
  for (; !cupti && major >= OLDEST_MAJOR; major--) {
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s%slibcupti.so.%d", folder, below, major);
    if (length < (int)sizeof path) cupti = dlopen(path, RTLD_LAZY | flags);
  }
  return cupti;
}

static void *open_in_toolkit(const char *toolkit, int driver_major) {
  if (!toolkit || !*toolkit) return NULL;
  void *cupti = open_newest(toolkit, "/lib64/", driver_major, 0);
  if (!cupti) cupti = open_newest(toolkit, "/extras/CUPTI/lib64/", driver_major, 0);
  return cupti ? cupti : open_newest(toolkit, "/lib/", driver_major, 0);
}

// Conda keeps NVIDIA's libraries together, and Python's wheels keep each in a folder of its own.
static void *open_beside_runtime(int driver_major) {
  const char *runtime = gs_name_text(atomic_load(&runtime_path));
  const char *slash = runtime ? strrchr(runtime, '/') : NULL;
  if (!slash) return NULL;
  char folder[GS_MAX_NAME_BYTES + 1];
  snprintf(folder, sizeof folder, "%.*s", (int)(slash - runtime), runtime);
  void *cupti = open_newest(folder, "/", driver_major, 0);
  return cupti ? cupti : open_newest(folder, "/../../cuda_cupti/lib/", driver_major, 0);
}

static void *search(int driver_major) {
  void *cupti = open_in_toolkit(secure_getenv("CUDA_HOME"), driver_major);
  if (!cupti) cupti = open_newest("", "", driver_major, 0);
  if (!cupti) cupti = open_beside_runtime(driver_major);
  if (!cupti) cupti = open_in_toolkit("/usr/local/cuda", driver_major);
  return cupti ? cupti : open_in_toolkit("/opt/cuda", driver_major);
}

// Two CUPTIs cannot share a process, so one that the application has loaded is the only choice.
static void *find_cupti(int driver_major) {
  bool loaded = atomic_load(&cupti_path);
  void *cupti = loaded ? open_newest("", "", driver_major, RTLD_NOLOAD) : search(driver_major);
  if (cupti) return cupti;
  if (loaded) {
    gs_notice("CUPTI is of an unknown version, or newer than the driver: %s" GS_WITHOUT_CUPTI,
              gs_name_text(atomic_load(&cupti_path)));
  } else {
    gs_notice("CUPTI was not found: put %s on LD_LIBRARY_PATH, or set CUDA_HOME" GS_WITHOUT_CUPTI,
              driver_major > OLDEST_MAJOR ? "libcupti.so.13 or libcupti.so.12" : "libcupti.so.12");
    was_missing = true;
  }
  return NULL;
}

// CUPTI 12.0 to 12.9 count from 18 to 28. From 13.0 on the number is the release, as in 130200.
static bool is_known(uint32_t version) {
  return (version >= 18 && version <= 28) || version / 10000 == NEWEST_MAJOR;
}

#define LOOK_UP(name, parameters) &&(gs_nvidia.name = dlsym(library, #name))

int gs_cuda_driver_version(void) {
  int version = 0;
  return gs_nvidia.cuDriverGetVersion && !gs_nvidia.cuDriverGetVersion(&version) ? version : 0;
}

static bool bind_cupti(void *library) {
  bool bound = library GS_CUPTI_FUNCTIONS(LOOK_UP);
  if (bound) gs_nvidia.cuptiGetDeviceId = dlsym(library, "cuptiGetDeviceId");
  (void)(bound GS_CUPTI_SHARED_FUNCTIONS(LOOK_UP));
  if (bound && gs_nvidia.cuptiGetVersion(&gs_cupti_version) == 0 && is_known(gs_cupti_version)) {
    return true;
  }
  gs_notice("CUPTI is of an unknown version, %u: use CUPTI 12 or 13" GS_WITHOUT_CUPTI,
            gs_cupti_version);
  return false;
}

bool gs_cuda_load(void) {
  // The driver goes first: without a working one, CUPTI 13.2 overflows the stack in any call.
  int driver_major = gs_cuda_driver_version() / 1000;
  if (driver_major < OLDEST_MAJOR) {
    gs_notice("CUPTI needs a working driver for CUDA 12 or later, and %s is none" GS_WITHOUT_CUPTI,
              gs_name_text(atomic_load(&driver_path)));
    return false;
  }
  void *cupti = find_cupti(driver_major);
  return cupti && bind_cupti(cupti);
}

const char *gs_cupti_result_name(uint32_t result) {
  const char *name = NULL;
  return gs_nvidia.cuptiGetResultString(result, &name) == 0 && name ? name : "an unknown error";
}
