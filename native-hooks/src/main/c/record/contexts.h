// What each thread is working for, as Java last said. It is pushed when a scope opens or closes, so
// a native call needs no Java call around it to join its request.
#ifndef GPUSPAN_RECORD_CONTEXTS_H
#define GPUSPAN_RECORD_CONTEXTS_H

#include <stdatomic.h>
#include <stdbool.h>

#include "record/requests.h"

enum { GS_MAX_VIRTUAL_SCOPES = 5 << 18 };

// For the thread itself. `thread` is its Java id.
void gs_set_context(uint64_t thread, bool is_virtual, const gs_context *context);

// All is 0 if it has none.
gs_context gs_context_of_virtual(uint64_t thread);

// The Java id of the virtual thread that the OS thread may be carrying, or 0.
uint64_t gs_carried_thread(void);

// Whether a virtual thread has been seen, so that an OS thread may be a carrier.
extern atomic_bool gs_has_virtual_threads;

#endif
