// ROCTx is a library, so its functions are wrapped. Every call still reaches it, and through it any
// profiler that listens. roctracer and rocprofiler-sdk each have one, and a process may load both.
#include "interpose/backend.h"

#include "backends/ranges/ids.h"
#include "calls/ranges.h"

// The empty name of the domain gives each library a stack of its own.
#define ROCTX(library, source, ...)                                            \
  static char library##_domain[1];                                             \
  static struct {                                                              \
    int (*push)(const char *);                                                 \
    int (*pop)(void);                                                          \
    uint64_t (*start)(const char *);                                           \
    void (*stop)(uint64_t);                                                    \
  } library;                                                                   \
                                                                               \
  static int library##_push(const char *name) {                                \
    int level = library.push(name);                                            \
    gs_push_range(GS_ROCTX, library##_domain, name);                           \
    return level;                                                              \
  }                                                                            \
                                                                               \
  static int library##_pop(void) {                                             \
    gs_pop_range(library##_domain);                                            \
    return library.pop();                                                      \
  }                                                                            \
                                                                               \
  static uint64_t library##_start(const char *name) {                          \
    uint64_t id = library.start(name);                                         \
    gs_start_range(GS_ROCTX, library##_domain, name, gs_range_id(source, id)); \
    return id;                                                                 \
  }                                                                            \
                                                                               \
  static void library##_stop(uint64_t id) {                                    \
    gs_end_range(gs_range_id(source, id));                                     \
    library.stop(id);                                                          \
  }                                                                            \
                                                                               \
  static const gs_hook library##_hooks[] = {                                   \
      {"roctxRangePushA", library##_push, (void **)&library.push},             \
      {"roctxRangePop", library##_pop, (void **)&library.pop},                 \
      {"roctxRangeStartA", library##_start, (void **)&library.start},          \
      {"roctxRangeStop", library##_stop, (void **)&library.stop},              \
  };                                                                           \
                                                                               \
  const gs_provider gs_##library##_provider = {                                \
      __VA_ARGS__,                                                             \
      .hooks = library##_hooks,                                                \
      .hook_count = sizeof library##_hooks / sizeof *library##_hooks,          \
      .uses_no_gpu = true,                                                     \
  };

ROCTX(roctx64, GS_FROM_ROCTRACER, .marker = "roctxRangePushA", .unless = "roctxGetThreadId")
ROCTX(sdk_roctx, GS_FROM_ROCPROFILER_SDK, .marker = "roctxGetThreadId")
