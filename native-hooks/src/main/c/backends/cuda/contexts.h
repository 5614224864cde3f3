// The contexts in which wrappers have seen calls, and their ends. CUPTI tells of both by itself.
#ifndef GPUSPAN_CUDA_CONTEXTS_H
#define GPUSPAN_CUDA_CONTEXTS_H

#include "backends/cuda/abi.h"
#include "backends/cuda/functions.h"

enum { GS_CUDA_MAX_CONTEXTS = 64 };

// A place serves another context once its own has ended.
typedef struct {
  void *_Atomic handle;   // NULL while the place is free
  _Atomic uint32_t life;  // is never the same for two contexts, and 0 while the place is free
  uint32_t index;         // of its place
  int device;
  uint64_t id;  // the driver's, or 0
  bool is_primary;
} gs_cuda_context;

// Puts the thread's current context into `call`. Returns NULL if there is none, or no room for it.
gs_cuda_context *gs_cuda_find_context(cupti_call *call);

// Whether the driver still knows the context, in case its end has gone unseen.
bool gs_cuda_context_lives(const gs_cuda_context *context);

// Returns the current context anew if `context`, which has its handle, has ended unseen.
gs_cuda_context *gs_cuda_renew_context(gs_cuda_context *context);

// Returns the place of a green context, or NULL.
gs_cuda_context *gs_cuda_green_context(void *green);

// Frees a place, which may be NULL, and returns the handle that was there.
void *gs_cuda_vacate(gs_cuda_context *context);

// These follow a call that has succeeded, whose `first` argument is a context or a device.
void gs_cuda_context_created(void);
void gs_cuda_end_contexts(const gs_cuda_function *function, uint64_t first);

// Forgets the context's memory and other objects, and its outstanding work.
void gs_cuda_context_ended(const void *handle);

#endif
