// Enqueues and waits. Each command gets an event, and a description of its work.
#include "backends/opencl/enqueue.h"

#include "backends/opencl/events.h"
#include "backends/opencl/flushes.h"
#include "backends/opencl/kernels.h"
#include "backends/opencl/memory.h"
#include "backends/opencl/svm.h"
#include "tables/handle_map.h"

// The bytes that unmapping each mapped address sends back to the device.
static gs_handle_map written_mappings;

// The likeliest queue of the events that this thread waits for.
static _Thread_local gs_cl_queue *recent_queue;

// What `kernel` means in a wrapper that has no such parameter.
static const cl_kernel kernel = NULL;

__attribute__((flatten, noinline)) cl_event *gs_cl_begin_enqueue(gs_cl_enqueue *e,
                                                                 gs_function function,
                                                                 cl_command_queue handle,
                                                                 gs_name launched, GS_CL_WAITS) {
  // A map or an unmap counts as a copy until its flags have been looked at.
  gs_operation operation = function.traits & GS_FN_MAPS ? GS_COPY : function.operation;
  bool may_download =
      operation == GS_COPY && !(function.traits & (GS_FN_UPLOADS | GS_FN_ON_DEVICE));
  e->work = (gs_cl_work){.operation = operation};
  e->queue = NULL;
  e->own_event = NULL;
  e->blocked = e->skipped = false;
  gs_begin(&e->call, GS_API, GS_OPENCL, operation, function.name);
  e->call.record.flags = (may_download ? 0 : GS_NO_DOWNLOAD) | (wait_count ? GS_HAS_WAIT_LIST : 0);
  gs_enqueues(&e->call, gs_cl_queue_number(handle));
  if (operation == GS_LAUNCH) {
    e->work.name = gs_java_kernel_name();
    if (!e->work.name) e->work.name = launched;
    gs_will_launch(&e->call, e->work.name);
  }
  gs_will_enqueue(&e->call);
  if (wait_count && gs_any_holds()) {
    gs_cl_note_holds(&e->call, GS_CL_COMMAND, handle, false, wait_count, waits);
  }
  e->handle = handle;
  if (!gs_cl_timing() || (e->skipped = !gs_wants_device_times(&e->call))) return event;
  gs_cl_queue *queue = gs_cl_live_queue(handle);
  e->queue = queue && queue->profiles ? queue : NULL;
  return e->queue && !event ? &e->own_event : event;
}

__attribute__((flatten, noinline)) cl_int gs_cl_end_enqueue(gs_cl_enqueue *e, GS_CL_WAITS) {
  e->call.record.operation = e->work.operation;
  gs_cl_put_work(&e->call.record, &e->work);
  bool follows =
      !e->result && e->queue && *event && (event == &e->own_event || !gs_cl.clRetainEvent(*event));
  if (!follows && e->work.opening) gs_cl.clReleaseEvent(e->work.opening);
  if (e->result && gs_any_holds()) gs_drop_holds(e->call.record.id);
  if (e->result) return gs_cl_end(&e->call, e->result);
  if (wait_count && e->call.record.flags & GS_SYNCHRONISES)
    gs_cl_events_finished(wait_count, waits);
  bool gives_event = event && event != &e->own_event && *event;
  uint16_t owner = gives_event ? gs_cl_count_event(&e->call) : 0;
  if (follows) {
    gs_cl_follow(e->queue, *event, &e->work, &e->call);
    if (e->blocked) gs_cl_collect(e->queue);
    recent_queue = e->queue;
  } else {
    if (gs_cl_timing() && gs_profiles) {
      gs_cl_count(gs_cl_live_queue(e->handle), &e->work, &e->call, false);
    }
    if (e->skipped) {
      gs_skip_device_work(&e->call);
    } else if (gs_cl_timing()) {
      gs_count_loss(GS_LOSS_NO_DEVICE_TIME, 1);
    }
    gs_end(&e->call);
  }
  if (gives_event) {
    gs_file_object(*event, (gs_object){.position = gs_position_of_call(&e->call), .owner = owner});
  }
  return OCL_SUCCESS;
}

// The functions from here to the wrappers describe work. They follow a pointer or a handle only
// if the runtime has accepted it.

static void launch(gs_cl_enqueue *e, cl_kernel kernel, cl_uint dimensions, const size_t *grid,
                   const size_t *workgroup) {
  bool valid = e->result != OCL_INVALID_KERNEL && e->result != OCL_INVALID_COMMAND_QUEUE && kernel;
  if (!e->work.name && valid) e->work.name = gs_cl_kernel_name(kernel);
  if (!e->queue || e->result || !grid || dimensions > GS_CL_MAX_DIMENSIONS) return;
  e->work.dimensions = dimensions;
  for (cl_uint i = 0; i < dimensions; i++) {
    e->work.grid[i] = grid[i];
    e->work.workgroup[i] = workgroup ? workgroup[i] : 0;
  }
}

static void copy(gs_cl_enqueue *e, gs_name direction, size_t bytes, bool blocking) {
  e->work.direction = direction;
  e->work.bytes = bytes;
  e->blocked = blocking;
  if (blocking && direction == GS_DEVICE_TO_HOST) e->call.record.flags |= GS_SYNCHRONISES;
}

static void other(gs_cl_enqueue *e, gs_name name, size_t bytes) {
  e->work.operation = GS_OTHER;
  e->work.name = name;
  e->work.bytes = bytes;
}

// A map downloads the region unless that is to be overwritten. One for writing alone is the first
// half of an upload, so like a blocking write it leaves its batch open.
static void map(gs_cl_enqueue *e, const void *address, cl_bitfield flags, size_t bytes,
                bool blocking) {
  bool writes = flags & (OCL_MAP_WRITE | OCL_MAP_WRITE_INVALIDATE_REGION);
  if (flags & OCL_MAP_WRITE_INVALIDATE_REGION) {
    other(e, GS_NAME("map"), bytes);
  } else {
    copy(e, GS_DEVICE_TO_HOST, bytes, blocking && (flags & OCL_MAP_READ || !writes));
  }
  e->blocked = blocking;
  if (!e->result && writes) gs_handle_put(&written_mappings, address, bytes);
}

static void unmap(gs_cl_enqueue *e, const void *address) {
  size_t bytes = gs_handle_get(&written_mappings, address);
  if (!e->result) gs_handle_remove(&written_mappings, address);
  if (bytes) {
    copy(e, GS_HOST_TO_DEVICE, bytes, false);
  } else {
    other(e, GS_NAME("unmap"), 0);
  }
}

static size_t volume(const gs_cl_enqueue *e, const size_t *region) {
  return e->result || !region ? 0 : region[0] * region[1] * region[2];
}

static size_t image_bytes(const gs_cl_enqueue *e, cl_mem image, const size_t *region) {
  size_t pixel = 0;
  if (!e->result) gs_cl.clGetImageInfo(image, OCL_IMAGE_ELEMENT_SIZE, sizeof pixel, &pixel, NULL);
  return pixel * volume(e, region);
}

static size_t object_bytes(const gs_cl_enqueue *e, cl_uint count, const cl_mem *objects) {
  size_t bytes = 0;
  for (cl_uint i = 0; !e->result && i < count; i++) bytes += gs_cl_memory_size(objects[i]);
  return bytes;
}

static size_t svm_bytes(const gs_cl_enqueue *e, cl_uint count, const void **addresses,
                        const size_t *sizes) {
  size_t bytes = 0;
  for (cl_uint i = 0; !e->result && i < count; i++) {
    bytes += sizes && sizes[i] ? sizes[i] : gs_cl_svm_size(addresses[i]);
  }
  return bytes;
}

#define BEGIN                                                 \
  gs_cl_enqueue e;                                            \
  event = gs_cl_begin_enqueue(&e, GS_CL_THIS_FUNCTION, queue, \
                              kernel ? gs_cl_known_kernel_name(kernel) : 0, GS_CL_WAITS_ARGS)

#define ENQUEUE(type, name, parameters, arguments, describe) \
  cl_int gs_##name parameters {                              \
    BEGIN;                                                   \
    e.result = gs_cl.name arguments;                         \
    describe;                                                \
    return gs_cl_end_enqueue(&e, GS_CL_WAITS_ARGS);          \
  }
GS_CL_ENQUEUES(ENQUEUE)

#define EXTENSION_ENQUEUE(type, name, parameters, arguments, describe) \
  GS_CL_EXTENSION(type, name, parameters) {                            \
    BEGIN;                                                             \
    e.result = real arguments;                                         \
    describe;                                                          \
    return gs_cl_end_enqueue(&e, GS_CL_WAITS_ARGS);                    \
  }
GS_CL_EXTENSION_ENQUEUES(EXTENSION_ENQUEUE)

#define MAP(type, name, parameters, arguments, describe) \
  void *gs_##name parameters {                           \
    GS_CL_CATCH(error);                                  \
    BEGIN;                                               \
    void *mapped = gs_cl.name arguments;                 \
    e.result = mapped ? OCL_SUCCESS : *error;            \
    describe;                                            \
    gs_cl_end_enqueue(&e, GS_CL_WAITS_ARGS);             \
    return mapped;                                       \
  }
GS_CL_MAPS(MAP)

cl_int gs_clFlush(cl_command_queue queue) {
  GS_CL_BEGIN(call);
  gs_cl_queue_flushed(gs_cl_queue_number(queue));
  return gs_cl_end(&call, gs_cl.clFlush(queue));
}

// The thread that waited collects what it waited for, while the events are still in its cache.
static cl_int end_wait(gs_call *call, cl_int result, gs_cl_queue *queue) {
  call->record.flags = GS_SYNCHRONISES;
  if (gs_any_holds()) gs_drop_holds(call->record.id);
  gs_cl_end(call, result);
  if (queue) gs_cl_collect(queue);
  return result;
}

cl_int gs_clFinish(cl_command_queue queue) {
  GS_CL_BEGIN(call);
  uint16_t number = gs_cl_queue_number(queue);
  gs_awaits(&call, number, 0);
  if (gs_any_holds()) gs_cl_note_holds(&call, GS_CL_WAIT, queue, true, 0, NULL);
  cl_int result = end_wait(&call, gs_cl.clFinish(queue), gs_cl_find_queue(queue));
  if (!result) gs_queue_waited(number, call.record.start, call.record.end, false);
  return result;
}

cl_int gs_clWaitForEvents(cl_uint count, const cl_event *events) {
  GS_CL_BEGIN(call);
  gs_awaits(&call, gs_cl_queue_of_events(count, events), 0);
  if (gs_any_holds()) gs_cl_note_holds(&call, GS_CL_WAIT, NULL, false, count, events);
  cl_int result = end_wait(&call, gs_cl.clWaitForEvents(count, events), recent_queue);
  if (!result) gs_cl_events_finished(count, events);
  return result;
}
