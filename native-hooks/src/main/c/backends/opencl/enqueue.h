// The two halves of a wrapper that enqueues a command. Between them it calls the runtime, sets
// `result`, and describes the work.
#ifndef GPUSPAN_OPENCL_ENQUEUE_H
#define GPUSPAN_OPENCL_ENQUEUE_H

#include "backends/opencl/commands.h"

typedef struct {
  gs_call call;
  gs_cl_work work;
  cl_command_queue handle;
  gs_cl_queue *queue;  // NULL unless the command is timed
  cl_event own_event;
  cl_int result;
  bool blocked, skipped;
} gs_cl_enqueue;

// Returns where the runtime should put the command's event. `launched` is the kernel's name, or 0.
cl_event *gs_cl_begin_enqueue(gs_cl_enqueue *e, gs_function function, cl_command_queue queue,
                              gs_name launched, GS_CL_WAITS);

// Returns the runtime's result.
cl_int gs_cl_end_enqueue(gs_cl_enqueue *e, GS_CL_WAITS);

#endif
