// With `emit-ranges`, each Java call is a range in the vendor's profiler. Its name says all that
// RangeEntries.java needs to make a java span of it again, and is described in docs/formats.md.
#ifndef GPUSPAN_CALLS_EMISSION_H
#define GPUSPAN_CALLS_EMISSION_H

#include "threads/lane.h"

// backends/ranges fills it in as the library loads.
typedef struct {
  bool (*is_listening)(void);  // looks for the profiler, the first time
  uint64_t (*start)(const char *name);
  void (*stop)(uint64_t id);
} gs_profiler_view;

extern gs_profiler_view gs_profiler;

// Starts the frame's range, unless it has one or needs none. It must stop on the same OS thread,
// since rocprofv3 keeps a stack for each.
void gs_emit_start(gs_lane *lane, gs_java_frame *frame);

// Stops it, if it has one.
void gs_emit_stop(const gs_lane *lane, gs_java_frame *frame);

#endif
