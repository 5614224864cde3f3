// How to learn a command's state without flushing its queue.
//
// The GPU runtimes of AMD and Intel may leave a command unfinished until its queue is flushed, and
// they flush it when asked for the status of an unfinished event. AMD's also does so when a
// callback is set. Asking for an event's times flushes nothing, and succeeds once its command has
// ended, even by failing. Elsewhere a failed command has no times, and only its status tells.
#ifndef GPUSPAN_OPENCL_FLUSHES_H
#define GPUSPAN_OPENCL_FLUSHES_H

#include "backends/opencl/devices.h"

// OCL_COMPLETE, an error, or a positive number if the command has not ended.
cl_int gs_cl_status_of(const gs_cl_device *device, cl_event event);

// Says which device a number of the flight recorder's queues is on from now.
void gs_cl_queue_is_on(uint16_t queue, const gs_cl_device *device);
const gs_cl_device *gs_cl_device_of_queue(uint16_t queue);

// Says that the application has done what flushes the queue on such a runtime.
void gs_cl_queue_flushed(uint16_t queue);

// Tells the watch for stalls of an unfinished command, unless a missing flush may be the reason.
void gs_cl_seen_unfinished(gs_position position);

#endif
