#include "backends/opencl/queues.h"

#include <pthread.h>

#include "backends/opencl/flushes.h"
#include "calls/adoption.h"
#include "tables/handle_map.h"

static gs_cl_queue queues[GS_CL_MAX_QUEUES];
static _Atomic size_t queue_count;
static gs_handle_map queue_by_handle;

// Guards adding queues. It is never held across a call to the runtime.
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;

static gs_cl_queue *free_slot(void) {
  static size_t next;
  if (queue_count < GS_CL_MAX_QUEUES) return &queues[queue_count++];
  for (size_t tries = 0; tries < GS_CL_MAX_QUEUES; tries++) {
    gs_cl_queue *queue = &queues[next++ % GS_CL_MAX_QUEUES];
    if (queue->references > 0) continue;
    if (gs_cl_find_queue(queue->handle) == queue) gs_handle_remove(&queue_by_handle, queue->handle);
    return queue;
  }
  return NULL;
}

gs_cl_queue *gs_cl_add_queue(cl_command_queue handle, cl_device_id device, cl_bitfield properties,
                             gs_cl_forcing forcing) {
  static uint32_t last_id;
  gs_cl_device *known = gs_cl_device_for(device);
  pthread_mutex_lock(&adding);
  gs_cl_queue *queue = gs_cl_find_queue(handle);
  if (!queue && (queue = free_slot()) &&
      !gs_handle_put(&queue_by_handle, handle, (uintptr_t)queue)) {
    queue = NULL;
  }
  if (queue) {
    queue->handle = handle;
    queue->id = ++last_id;
    queue->device = known;
    queue->forcing = forcing;
    queue->profiles = properties & OCL_QUEUE_PROFILING_ENABLE;
    queue->commands.in_order = !(properties & OCL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    queue->references = 1;
    queue->made_by = gs_current_origin(GS_OTHER);
  }
  pthread_mutex_unlock(&adding);
  gs_queue_forget(gs_queue_find((uintptr_t)handle));
  if (!queue) GS_NOTICE_ONCE("too many OpenCL queues are open; further ones get no device spans");
  return queue;
}

gs_cl_queue *gs_cl_find_queue(cl_command_queue handle) {
  return (gs_cl_queue *)(uintptr_t)gs_handle_get(&queue_by_handle, handle);
}

__attribute__((cold, noinline)) static gs_cl_queue *adopt(cl_command_queue handle) {
  cl_device_id device;
  cl_bitfield properties;
  if (gs_cl.clGetCommandQueueInfo(handle, OCL_QUEUE_DEVICE, sizeof device, &device, NULL) ||
      gs_cl.clGetCommandQueueInfo(handle, OCL_QUEUE_PROPERTIES, sizeof properties, &properties,
                                  NULL)) {
    return NULL;
  }
  return gs_cl_add_queue(handle, device, properties, GS_CL_NOT_FORCED);
}

__attribute__((noinline)) gs_cl_queue *gs_cl_live_queue(cl_command_queue handle) {
  gs_cl_queue *queue = gs_cl_find_queue(handle);
  if (queue && queue->references > 0) return queue;
  return handle ? adopt(handle) : NULL;
}

uint16_t gs_cl_queue_number(cl_command_queue handle) {
  uint16_t number = gs_queue_find((uintptr_t)handle);
  gs_cl_queue *queue = number ? NULL : gs_cl_find_queue(handle);
  if (!queue || queue->references <= 0) return number;
  number = gs_queue_add(&(gs_queue_description){.key = (uintptr_t)handle,
                                                .label = queue->id,
                                                .device = queue->device->number,
                                                .api = GS_OPENCL,
                                                .in_order = queue->commands.in_order});
  gs_cl_queue_is_on(number, queue->device);
  return number;
}

gs_cl_queue *gs_cl_all_queues(size_t *count) {
  *count = queue_count;
  return queues;
}
