// Pending commands. Each holds a reference to its event until that is seen to have finished, and
// then becomes a device record.
//
// Intel's runtime for CPUs calls a command complete that a failed event has cancelled. That one has
// no times, and is dropped as no_device_time.
#ifndef GPUSPAN_OPENCL_COMMANDS_H
#define GPUSPAN_OPENCL_COMMANDS_H

#include "backends/opencl/queues.h"

enum { GS_CL_MAX_DIMENSIONS = 3 };

// What a command does. A member that is 0 is unknown or does not apply.
typedef struct {
  gs_name name;  // of the kernel, or of other work that is no copy
  gs_name direction;
  uint8_t operation, dimensions;
  bool is_buffer;  // a command buffer, whose event tells only its end
  uint32_t workgroup[GS_CL_MAX_DIMENSIONS];
  union {
    uint64_t grid[GS_CL_MAX_DIMENSIONS];  // of a launch
    uint64_t bytes;                       // of anything else
  };
  cl_event opening;  // a marker that ends as the command buffer starts; a reference of our own
} gs_cl_work;

// Adds the attributes that a call shares with its device record.
void gs_cl_put_work(gs_record *record, const gs_cl_work *work);

// Whether commands are being timed: the device layer is on, and the last poll is still to come.
bool gs_cl_timing(void);

// Enters the command in the profile. The queue may be NULL.
gs_tally gs_cl_count(const gs_cl_queue *queue, const gs_cl_work *work, gs_call *call,
                     bool is_timed);

// Ends the call in progress, and follows the command that it enqueued. It takes
// over one reference to the event, and the work's `opening`.
void gs_cl_follow(gs_cl_queue *queue, cl_event event, const gs_cl_work *work, gs_call *call);

// Records the queue's finished commands, unless another thread is doing so.
void gs_cl_collect(gs_cl_queue *queue);

// Collects from all queues.
void gs_cl_poll(bool last);

#endif
