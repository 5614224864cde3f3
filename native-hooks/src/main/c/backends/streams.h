// The queues behind HIP's and CUDA's streams, which follow the same rules.
#ifndef GPUSPAN_BACKENDS_STREAMS_H
#define GPUSPAN_BACKENDS_STREAMS_H

#include "calls/trace.h"
#include "device/objects.h"

// Stands for a stream that the call's arguments do not reveal.
#define GS_UNKNOWN_STREAM ((const void *)3)

// Where a call is made: its context, or for HIP its device.
typedef struct {
  gs_api api;
  const void *scope;
  uint16_t device;
  bool per_thread;  // the call takes the null stream to be its thread's own
} gs_stream_place;

uint16_t gs_stream_queue(gs_stream_place place, const void *stream);

// The legacy default stream and the blocking streams of its scope wait for each other. Returns the
// next queue above `after` that is tied to this one in that way, or 0.
uint16_t gs_next_tied_queue(uint16_t queue, uint16_t after);

// For these two, the stream must not be a default one.
void gs_stream_made(const void *stream, unsigned flags);
void gs_stream_destroyed(const void *stream);

void gs_event_recorded(const void *event, uint16_t queue, uint64_t start);

// Takes in the answer to a wait or query that began at `start`.
void gs_stream_answered(uint16_t queue, uint64_t start, bool is_ready);
void gs_event_answered(const void *event, bool is_ready);

#endif
