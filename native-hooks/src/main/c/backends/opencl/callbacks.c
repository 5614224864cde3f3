#include "backends/opencl/callbacks.h"

#include "backends/opencl/commands.h"
#include "backends/opencl/flushes.h"
#include "device/objects.h"
#include "record/settings.h"
#include "tables/lock.h"

typedef struct {
  cl_event event;  // a reference of our own, or NULL
  gs_position position;
  const gs_cl_device *device;
} awaited;

// By the number of the queue.
static struct {
  gs_brief_lock lock;
  awaited latest;
} queues[GS_MAX_QUEUES + 1];
static _Atomic uint16_t highest_queue;

// Keeps the later of two, and releases the other.
static void keep(awaited offered) {
  uint16_t queue = offered.position.queue;
  cl_event spare = offered.event;
  gs_lock(&queues[queue].lock);
  awaited *latest = &queues[queue].latest;
  if (!latest->event || latest->position.start <= offered.position.start) {
    spare = latest->event;
    *latest = offered;
  }
  gs_unlock(&queues[queue].lock);
  if (spare) gs_cl.clReleaseEvent(spare);
  for (uint16_t highest = highest_queue; highest < queue;) {
    if (atomic_compare_exchange_weak(&highest_queue, &highest, queue)) break;
  }
}

static awaited take(uint16_t queue) {
  gs_lock(&queues[queue].lock);
  awaited taken = queues[queue].latest;
  queues[queue].latest.event = NULL;
  gs_unlock(&queues[queue].lock);
  return taken;
}

// It comes before the runtime, since the callback may release the event at any time from then on.
static void watch(cl_event event) {
  gs_position position = gs_position_of(event);
  const gs_cl_device *device = gs_cl_device_of_queue(position.queue);
  if (device && !gs_cl.clRetainEvent(event)) keep((awaited){event, position, device});
}

cl_int gs_clSetEventCallback(cl_event event, cl_int status, gs_cl_event_callback *callback,
                             void *data) {
  if (gs_watches_stalls && gs_cl_timing()) watch(event);
  return GS_CL_CHECKED(gs_cl.clSetEventCallback(event, status, callback, data));
}

void gs_cl_poll_callbacks(bool last) {
  for (uint16_t queue = highest_queue; queue; queue--) {
    awaited asked = take(queue);
    if (!asked.event) continue;
    cl_int status = gs_cl_status_of(asked.device, asked.event);
    if (status == OCL_COMPLETE) gs_position_reached(asked.position, gs_now());
    if (status > OCL_COMPLETE) gs_cl_seen_unfinished(asked.position);
    if (status > OCL_COMPLETE && !last) {
      keep(asked);
    } else {
      gs_cl.clReleaseEvent(asked.event);
    }
  }
}
