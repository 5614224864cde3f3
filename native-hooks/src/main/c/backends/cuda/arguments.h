// Reads sizes, directions and addresses from a call's arguments, as a wrapper or CUPTI gives them.
#ifndef GPUSPAN_CUDA_ARGUMENTS_H
#define GPUSPAN_CUDA_ARGUMENTS_H

#include <stdbool.h>

#include "flight/format.h"
#include "record/names.h"

// A function's lines in arguments.def or handles.def.
typedef struct {
  uint16_t first, count;
} gs_cuda_signature;

typedef struct {
  bool sized;  // whether `bytes` is known
  bool host_only;
  uint64_t bytes;
  gs_name direction;  // 0 if not known
  uint64_t address;   // of the device memory that was allocated or is to be freed, or 0
} gs_cuda_arguments;

typedef struct {
  bool has_stream;
  const void *stream, *event, *context, *made, *destroyed;
  gs_object_type type;  // of what was made
  unsigned flags;
} gs_cuda_handles;

gs_cuda_signature gs_cuda_signature_of(const char *callback_name, bool of_handles);

// The application's pointers are followed only once the call has `succeeded` with them.
gs_cuda_arguments gs_cuda_read_arguments(gs_cuda_signature signature, const void *parameters,
                                         bool succeeded);
gs_cuda_handles gs_cuda_read_handles(gs_cuda_signature signature, const void *parameters,
                                     bool succeeded);

#endif
