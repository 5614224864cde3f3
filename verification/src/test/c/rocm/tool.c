// Someone else's HSA tool. With PROFILES it replaces a function, as a profiler does.
#include <stdbool.h>
#include <stdio.h>

// Each table starts with a version of two words.
enum { CORE_TABLE = 2, HSA_MEMORY_COPY = 2 + 35 };

#ifdef PROFILES
static int (*real_copy)(void *to, const void *from, size_t bytes);

static int copy(void *to, const void *from, size_t bytes) { return real_copy(to, from, bytes); }
#endif

__attribute__((visibility("default"))) bool OnLoad(__attribute__((unused)) void ***tables) {
#ifdef PROFILES
  real_copy = tables[CORE_TABLE][HSA_MEMORY_COPY];
  tables[CORE_TABLE][HSA_MEMORY_COPY] = copy;
#endif
  puts("the user's tool is loaded");
  fflush(stdout);
  return true;
}
