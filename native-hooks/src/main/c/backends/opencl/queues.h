// What is known of each command queue.
#ifndef GPUSPAN_OPENCL_QUEUES_H
#define GPUSPAN_OPENCL_QUEUES_H

#include "backends/opencl/devices.h"
#include "device/pending.h"

enum { GS_CL_MAX_QUEUES = 4096 };

// How profiling was added to what the application asked for.
typedef enum {
  GS_CL_NOT_FORCED,
  GS_CL_FORCED_BIT,   // in the properties that it gave
  GS_CL_FORCED_PAIR,  // as a last pair in its list
  GS_CL_FORCED_LIST,  // it gave no list
} gs_cl_forcing;

// A slot outlives its queue, because the queue's events can, and serves another queue only when
// all slots have been used. Pending commands do not depend on it, so they may stay in its list.
typedef struct {
  _Alignas(64) _Atomic uint32_t id;
  _Atomic(gs_cl_device *) device;
  _Atomic int references;  // the application's
  _Atomic gs_cl_forcing forcing;
  _Atomic bool profiles;
  cl_command_queue handle;

  // What its thread may be working for, where the runtime gives it one (amd.c).
  _Atomic gs_shared_origin made_by, released_by;

  gs_pending_list commands;
} gs_cl_queue;

// Notes a new queue with the properties that the runtime got. Returns NULL if there is no room.
gs_cl_queue *gs_cl_add_queue(cl_command_queue handle, cl_device_id device, cl_bitfield properties,
                             gs_cl_forcing forcing);

// The latest queue that had this handle, even if released, or NULL.
gs_cl_queue *gs_cl_find_queue(cl_command_queue handle);

// The live queue with this handle. One made without the hooks, as by an extension, is added now.
gs_cl_queue *gs_cl_live_queue(cl_command_queue handle);

// The queue's number in the flight recorder, or 0. The handle need not be valid.
uint16_t gs_cl_queue_number(cl_command_queue handle);

// Returns the slots, and how many of them have been used.
gs_cl_queue *gs_cl_all_queues(size_t *count);

#endif
