// What a GPU function does, from the table that the Java side reads too: the model's functions.def.
#ifndef GPUSPAN_BACKENDS_FUNCTIONS_H
#define GPUSPAN_BACKENDS_FUNCTIONS_H

#include "device/work.h"

// The traits, which the table explains.
enum {
  GS_FN_CHATTY = 1 << 0,
  GS_FN_NO_STATUS = 1 << 1,
  GS_FN_CREATES = 1 << 2,
  GS_FN_PINS = 1 << 3,
  GS_FN_MAPS = 1 << 4,
  GS_FN_BLOCKS = 1 << 5,
  GS_FN_UPLOADS = 1 << 6,
  GS_FN_DOWNLOADS = 1 << 7,
  GS_FN_ON_DEVICE = 1 << 8,
};

typedef struct {
  _Alignas(8) gs_name name;
  uint8_t api, operation;
  uint16_t traits;
} gs_function;

// It searches the table, so keep the answer. The name is from a fixed set.
gs_function gs_function_named(gs_api api, const char *name);

// Whether a row with these words would match the name.
bool gs_function_matches(gs_api api, const char *name, const char *words);

static inline gs_function gs_cached_function(_Atomic gs_function *cache, gs_api api,
                                             const char *name) {
  gs_function function = atomic_load_explicit(cache, memory_order_acquire);
  if (!function.api) *cache = function = gs_function_named(api, name);
  return function;
}

// For a name that never changes at this place in the code.
#define GS_FUNCTION(api, name)              \
  __extension__({                           \
    static _Atomic gs_function cache_;      \
    gs_cached_function(&cache_, api, name); \
  })

static inline void gs_begin_function(gs_call *call, gs_layer layer, gs_function function) {
  gs_begin(call, layer, function.api, function.operation, function.name);
}

#endif
