// gpuspan's own events, which time commands. They die with their context, and are then forgotten,
// unless it is a green one.
// If one of these calls to the driver fails unexpectedly, timing stops, with one line.
#ifndef GPUSPAN_CUDA_EVENTS_H
#define GPUSPAN_CUDA_EVENTS_H

#include "backends/cuda/contexts.h"

enum { GS_CUDA_MAX_EVENTS = 16384 };  // of one context

// Whether the driver has all that is needed, and nothing has failed.
bool gs_cuda_events_work(void);

// Records an event in a stream of the current context, and gives it, unless that `life` is over.
// Returns 0, the driver's refusal, or GS_CUDA_NO_EVENT_LEFT.
enum { GS_CUDA_NO_EVENT_LEFT = 1000 };
uint32_t gs_cuda_record(gs_cuda_context *context, uint32_t life, void *stream, void **event);

// For one that was recorded in this `life` of the context. NULL is no event.
void gs_cuda_return_event(gs_cuda_context *context, uint32_t life, void *event);

// Whether over half of the events that the context may have are in use.
bool gs_cuda_events_run_low(const gs_cuda_context *context);

// Returns whether `result` is success. A failure that the application's work or its arguments
// cannot have caused stops the timing.
bool gs_cuda_succeeded(const char *function, uint32_t result);

// Destroys our stream and spare events of a `life` that is over. Nobody may be reading times.
void gs_cuda_destroy_events(const gs_cuda_context *context, uint32_t life);

// The rest is for one thread at a time, in relaxed capture mode, to which the context is current.

// Sets the device's clock against the host's, unless that is recent. It never waits for long.
// Returns 0 once events can be placed, "not ready", or the driver's refusal.
uint32_t gs_cuda_compare_clocks(gs_cuda_context *context);

typedef struct {
  uint64_t start, duration;
  bool is_start_exact;  // otherwise it is only known to lie between the call and now
} gs_cuda_times;

// For two events that have completed, the first of which was recorded after `not_before`.
bool gs_cuda_read_times(gs_cuda_context *context, void *first, void *second, uint64_t not_before,
                        gs_cuda_times *times);

#endif
