// What each of CUDA's functions does, judged by its symbol or by the name that CUPTI gives its
// callback id. So no ids are built in.
#ifndef GPUSPAN_CUDA_FUNCTIONS_H
#define GPUSPAN_CUDA_FUNCTIONS_H

#include <stdbool.h>

#include "backends/cuda/arguments.h"
#include "backends/functions.h"

enum { GS_CUDA_MAX_FUNCTIONS = 1536 };  // in each domain; CUDA 13.2 has about 850

// What this back end must know beside the GS_FN_ traits.
enum {
  GS_CUDA_CHATTY = 1 << 16,            // a query, which is a span only when it fails
  GS_CUDA_KERNEL = 1 << 17,            // enqueues one kernel, whose name the callback knows
  GS_CUDA_TRANSFER = 1 << 18,          // enqueues a copy or memset, which the driver may split
  GS_CUDA_MANY = 1 << 19,              // enqueues any amount of work
  GS_CUDA_OUTLIVES_CONTEXT = 1 << 20,  // what it makes belongs to the device or a pool
  GS_CUDA_BEGINS_CAPTURE = 1 << 21,
  GS_CUDA_ENDS_CAPTURE = 1 << 22,
  GS_CUDA_WAITS_FOR_CONTEXT = 1 << 23,
  GS_CUDA_ON_NULL_STREAM = 1 << 24,  // a transfer that takes no stream
  GS_CUDA_PER_THREAD = 1 << 25,      // its null stream is its thread's own

  // Only the driver's wrappers need these.
  GS_CUDA_TAKES_GRID = 1 << 26,  // as cuLaunchKernel does
  GS_CUDA_TAKES_CONFIG = 1 << 27,
  GS_CUDA_FINDS_KERNEL = 1 << 28,
  GS_CUDA_UNLOADS = 1 << 29,
  GS_CUDA_CREATES_CONTEXT = 1 << 30,
  GS_CUDA_MAY_END_CONTEXT = 1 << 15,
  GS_CUDA_TAKES_ANY_ADDRESS = 1 << 14,  // as its target and its source
  GS_CUDA_CALLS_BACK = 1 << 13,         // on the host, from the stream that is its first argument

  GS_CUDA_ENQUEUES = GS_CUDA_KERNEL | GS_CUDA_TRANSFER | GS_CUDA_MANY,
};

typedef struct {
  gs_name name;  // as a programmer writes it: cuMemcpyHtoD for cuMemcpyHtoD_v2_ptds
  gs_operation operation;
  unsigned traits;
  gs_cuda_signature signature, handles;
} gs_cuda_function;

// For the wrapper of one of the driver's symbols.
void gs_cuda_describe_function(const char *symbol, gs_cuda_function *function);

// Files a function under its callback id. Returns whether it is traced.
bool gs_cuda_learn_function(uint32_t domain, uint32_t id, const char *callback_name);

// Returns NULL for a function that is not traced.
const gs_cuda_function *gs_cuda_function_of(uint32_t domain, uint32_t id);

#endif
