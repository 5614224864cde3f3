// What each thread is working for, as Java last said. It is pushed when a scope opens or closes, so
// a native call needs no Java call around it to join its request.
#ifndef GPUSPAN_THREADS_CONTEXTS_H
#define GPUSPAN_THREADS_CONTEXTS_H

#include <stdatomic.h>
#include <stdbool.h>

#include "sampling/requests.h"

enum { GS_MAX_VIRTUAL_SCOPES = 5 << 18 };

// For the thread itself. `thread` is its Java id.
void gs_set_context(uint64_t thread, bool is_virtual, const gs_context *context);

// All is 0 if it has none.
gs_context gs_context_of_virtual(uint64_t thread);

#endif
