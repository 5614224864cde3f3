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

// Comes before a call that may end a context. Returns its first argument, or for a green context
// the handle under which that can be current.
uint64_t gs_cuda_what_would_end(const gs_cuda_function *function, uint64_t first);

// These follow a call that has succeeded. `first` is that answer.
void gs_cuda_context_created(void);
void gs_cuda_end_contexts(const gs_cuda_function *function, uint64_t first);

// Forgets the context's memory and other objects, and its outstanding work.
void gs_cuda_context_ended(const void *handle);

#endif
