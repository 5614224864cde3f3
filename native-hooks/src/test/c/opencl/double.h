// A stand-in for an OpenCL runtime that does what PoCL cannot be made to: fail, hang, or keep an
// odd clock. Events are on the heap, so that ASan sees one that is leaked or used too late.
#ifndef GPUSPAN_TEST_OPENCL_DOUBLE_H
#define GPUSPAN_TEST_OPENCL_DOUBLE_H

#include "backends/opencl/runtime.h"

enum { RUNNING = 1, DEVICE_CLOCK_AHEAD = 987654321 };

struct _cl_command_queue {
  cl_bitfield properties;
  cl_properties list[8];
  size_t list_bytes;
};

struct _cl_kernel {
  char name[32];
};

struct _cl_event {
  _Atomic int references, status;
  cl_command_queue queue;
  cl_ulong queued, start, end;
};

typedef struct {
  cl_command_queue next_queue;  // the handle that the next creation returns
  bool refuses_profiling;
  bool completes_at_once;
  _Atomic long live_events;
  _Atomic long event_calls;  // queries, retains and releases
  _Atomic bool holds_queries, query_is_held;
} double_state;

extern double_state runtime;

// The event of this thread's last command, or NULL if none was asked for.
extern _Thread_local cl_event last_event;

// Points gs_cl at the stand-in.
void install_double(void);

// Completes a command that waited and ran for these times, and lets them pass.
void complete(cl_event event, uint64_t wait, uint64_t duration);

#endif
