#include "backends/cuda/errors.h"

#include <stdio.h>

#include "backends/cuda/libraries.h"

enum { CODES = 1000 };

static const char *driver_names[CODES];

// A statically linked runtime hides its cudaGetErrorName.
static const char *const RUNTIME_NAMES[CODES] = {
#define RUNTIME_ERROR(code, name) [code] = #name,
#include "backends/cuda/runtime_errors.def"
};

void gs_cuda_learn_errors(void) {
  for (uint32_t code = 1; gs_nvidia.cuGetErrorName && code < CODES; code++) {
    if (gs_nvidia.cuGetErrorName(code, &driver_names[code]) != 0) driver_names[code] = NULL;
  }
}

gs_name gs_cuda_error(uint32_t domain, uint32_t result) {
  bool runtime = domain == GS_CUPTI_CB_DOMAIN_RUNTIME_API;
  // "Not ready" is how a query answers no.
  if (!result || result == (runtime ? GS_cudaErrorNotReady : GS_CUDA_ERROR_NOT_READY)) return 0;
  const char *name = result >= CODES ? NULL
                     : runtime       ? RUNTIME_NAMES[result]
                                     : driver_names[result];
  if (name) return gs_intern_constant(name);
  char number[32];
  snprintf(number, sizeof number, runtime ? "cudaError%u" : "CUDA_ERROR_%u", result);
  return gs_intern_constant(number);
}
