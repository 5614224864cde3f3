#include "backends/opencl/flushes.h"

static struct {
  const gs_cl_device *_Atomic device;
  _Atomic uint64_t latest;
  _Atomic uint64_t watched;  // the flush that unfinished work was last seen to precede
} queues[GS_MAX_QUEUES + 1];

cl_int gs_cl_status_of(const gs_cl_device *device, cl_event event) {
  if (device->awaits_flushes &&
      gs_cl.clGetEventProfilingInfo(event, OCL_PROFILING_COMMAND_END, sizeof(cl_ulong),
                                    &(cl_ulong){0}, NULL)) {
    return OCL_RUNNING;
  }
  cl_int status = OCL_COMPLETE;
  gs_cl.clGetEventInfo(event, OCL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  return status;
}

void gs_cl_queue_is_on(uint16_t queue, const gs_cl_device *device) {
  if (queue) queues[queue].device = device;
}

const gs_cl_device *gs_cl_device_of_queue(uint16_t queue) { return queues[queue].device; }

static bool awaits_flushes(uint16_t queue) {
  const gs_cl_device *device = queues[queue].device;
  return device && device->awaits_flushes;
}

void gs_cl_queue_flushed(uint16_t queue) {
  if (awaits_flushes(queue)) queues[queue].latest = gs_now();
}

// A stall is measured from the enqueue, so nothing is said until that long after a flush. AMD ends
// all the commands of one flush together, so any of them may be the one that hangs.
void gs_cl_seen_unfinished(gs_position position) {
  if (!awaits_flushes(position.queue)) {
    gs_position_pending(position, gs_now());
    return;
  }
  uint64_t flush = queues[position.queue].watched;
  if (flush < position.start)
    queues[position.queue].watched = flush = queues[position.queue].latest;
  uint64_t now = gs_now();
  if (flush >= position.start && now >= flush + gs_flight->header.stall_ns) {
    gs_position_pending((gs_position){.start = flush, .queue = position.queue}, now);
  }
}
