// Someone else's HSA tool. With PROFILES it wraps a function, as a profiler does. With a PRIORITY,
// ROCr starts it for being loaded. With ROCTRACER it is a double of that library, as PyTorch links
// it.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define EXPORT __attribute__((visibility("default")))

// Each table starts with a version of two words.
enum { CORE_TABLE = 2, HSA_EXECUTABLE_FREEZE = 2 + 86 };

#ifdef PRIORITY
EXPORT const uint32_t HSA_AMD_TOOL_PRIORITY = PRIORITY;
#endif

#ifdef ROCTRACER
EXPORT void roctracer_enable_op_callback(void) {}
EXPORT void *rocprofiler_configure(void) { return NULL; }
#endif

static void say(const char *line) {
  puts(line);
  fflush(stdout);
}

#ifdef PROFILES
static int (*real_freeze)(uint64_t executable, const char *options);

static int freeze(uint64_t executable, const char *options) {
  say("the user's tool has seen a call");
  return real_freeze(executable, options);
}
#endif

EXPORT bool OnLoad(__attribute__((unused)) void ***tables) {
#ifdef PROFILES
  real_freeze = tables[CORE_TABLE][HSA_EXECUTABLE_FREEZE];
  tables[CORE_TABLE][HSA_EXECUTABLE_FREEZE] = freeze;
#endif
  say("the user's tool is loaded");
  return true;
}
