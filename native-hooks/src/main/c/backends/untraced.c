// Notices the APIs that have no back end, so that their silence is not taken for idleness.
#include "calls/gpu_use.h"
#include "flight/file.h"
#include "interpose/backend.h"
#include "record/loss.h"

// In the order of their bits in the flight recorder. Many programs link OpenGL's dispatching
// libraries and never draw, so for that API only a vendor's library counts.
static const struct {
  const char *name, *symbols[3];
} APIS[] = {
    {"Vulkan", {"vkGetInstanceProcAddr", "vk_icdGetInstanceProcAddr"}},
    {"OpenGL", {"__glx_Main", "__egl_Main", "__driDriverExtensions"}},
    {"Level Zero", {"zeInit", "zeGetGlobalProcAddrTable"}},
};
enum { API_COUNT = sizeof APIS / sizeof *APIS };

static atomic_uint loaded, announced;

static void library_loaded(const gs_library *library) {
  for (unsigned api = 0; api < API_COUNT; api++) {
    for (int i = 0; i < 3 && APIS[api].symbols[i]; i++) {
      if (!gs_library_symbol(library, APIS[api].symbols[i])) continue;
      gs_has_unwatched_runtime = true;
      loaded |= 1u << api;
    }
  }
}

static void libraries_settled(void) {
  unsigned all = loaded, news = all & ~atomic_fetch_or(&announced, all);
  if (!news || !gs_recording) return;
  gs_wake();
  __atomic_fetch_or(&gs_flight->header.untraced, news, __ATOMIC_RELAXED);
  for (unsigned api = 0; api < API_COUNT; api++) {
    if (news >> api & 1) gs_notice("work through %s is not traced", APIS[api].name);
  }
}

const gs_backend gs_untraced_backend = {
    .library_loaded = library_loaded,
    .libraries_settled = libraries_settled,
};
