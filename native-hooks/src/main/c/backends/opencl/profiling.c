// Turns profiling on in the application's queues, and answers its questions as if it were off.
#include <string.h>

#include "backends/opencl/amd.h"
#include "backends/opencl/commands.h"

// Longer than any list of distinct queue properties.
enum { MAX_LIST = 32 };

// A command buffer may move only between queues with the same properties. So once one queue has had
// profiling forced, all do, even after tracing has stopped.
static bool should_force(cl_bitfield properties) {
  static _Atomic bool forces;
  if (gs_cl_timing() || gs_cl_amd_reports()) forces = true;
  return forces && !(properties & (OCL_QUEUE_PROFILING_ENABLE | OCL_QUEUE_ON_DEVICE));
}

// A queue that cannot be listed cannot have its profiling hidden either, so it is not used.
static cl_command_queue keep_forced(cl_command_queue queue, cl_device_id device,
                                    cl_bitfield properties, gs_cl_forcing forcing) {
  if (!queue || gs_cl_add_queue(queue, device, properties, forcing)) return queue;
  gs_cl.clReleaseCommandQueue(queue);
  return NULL;
}

static cl_command_queue created(gs_call *call, cl_command_queue queue, const cl_int *error) {
  gs_object_made(GS_OPENCL, GS_COMMAND_QUEUE, call->record.name, queue);
  gs_cl_end(call, queue ? OCL_SUCCESS : *error);
  return queue;
}

cl_command_queue gs_clCreateCommandQueue(cl_context context, cl_device_id device,
                                         cl_bitfield properties, cl_int *error) {
  GS_CL_CATCH(error);
  GS_CL_BEGIN(call);
  cl_command_queue queue = NULL;
  if (should_force(properties)) {
    cl_bitfield forced = properties | OCL_QUEUE_PROFILING_ENABLE;
    queue = gs_cl.clCreateCommandQueue(context, device, forced, error);
    queue = keep_forced(queue, device, forced, GS_CL_FORCED_BIT);
  }
  // After any failure the application gets the answer to what it really asked.
  if (!queue && (queue = gs_cl.clCreateCommandQueue(context, device, properties, error))) {
    gs_cl_add_queue(queue, device, properties, GS_CL_NOT_FORCED);
  }
  return created(&call, queue, error);
}

// The index of `key` in a list of pairs, or of the list's closing 0.
static size_t index_of(const cl_properties *list, cl_properties key) {
  size_t i = 0;
  while (list && list[i] && list[i] != key) i += 2;
  return i;
}

static cl_bitfield bits_in(const cl_properties *list) {
  size_t i = index_of(list, OCL_QUEUE_PROPERTIES);
  return list && list[i] ? list[i + 1] : 0;
}

// Copies the list into `forced`, which is all zeros, with profiling on.
static gs_cl_forcing force_list(const cl_properties *list, cl_properties *forced) {
  if (list) memcpy(forced, list, index_of(list, 0) * sizeof *list);
  size_t i = index_of(forced, OCL_QUEUE_PROPERTIES);
  gs_cl_forcing forcing = forced[i] ? GS_CL_FORCED_BIT
                          : list    ? GS_CL_FORCED_PAIR
                                    : GS_CL_FORCED_LIST;
  forced[i] = OCL_QUEUE_PROPERTIES;
  forced[i + 1] |= OCL_QUEUE_PROFILING_ENABLE;
  return forcing;
}

// Undoes force_list on a list of `length` elements, and returns its new length.
static size_t restore_list(cl_properties *list, size_t length, gs_cl_forcing forcing) {
  size_t i = index_of(list, OCL_QUEUE_PROPERTIES);
  if (!list[i]) return length;
  if (forcing == GS_CL_FORCED_LIST) return 0;
  if (forcing == GS_CL_FORCED_BIT) {
    list[i + 1] &= ~(cl_bitfield)OCL_QUEUE_PROFILING_ENABLE;
    return length;
  }
  list[i] = 0;
  return i + 1;
}

static cl_command_queue create_from_list(gs_function function,
                                         GS_CL_REAL(clCreateCommandQueueWithPropertiesKHR),
                                         cl_context context, cl_device_id device,
                                         const cl_properties *list, cl_int *error) {
  GS_CL_CATCH(error);
  gs_call call;
  gs_begin_function(&call, GS_API, function);
  cl_command_queue queue = NULL;
  if (should_force(bits_in(list)) && index_of(list, 0) + 3 <= MAX_LIST) {
    cl_properties forced[MAX_LIST] = {0};
    gs_cl_forcing forcing = force_list(list, forced);
    queue = real(context, device, forced, error);
    queue = keep_forced(queue, device, bits_in(forced), forcing);
  }
  if (!queue && (queue = real(context, device, list, error))) {
    gs_cl_add_queue(queue, device, bits_in(list), GS_CL_NOT_FORCED);
  }
  return created(&call, queue, error);
}

cl_command_queue gs_clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                       const cl_properties *list, cl_int *error) {
  return create_from_list(GS_CL_THIS_FUNCTION, gs_cl.clCreateCommandQueueWithProperties, context,
                          device, list, error);
}

cl_command_queue gs_clCreateCommandQueueWithPropertiesKHR(
    GS_CL_REAL(clCreateCommandQueueWithPropertiesKHR), cl_context context, cl_device_id device,
    const cl_properties *list, cl_int *error) {
  return create_from_list(GS_CL_THIS_FUNCTION, real, context, device, list, error);
}

cl_int gs_clRetainCommandQueue(cl_command_queue handle) {
  cl_int result = gs_cl.clRetainCommandQueue(handle);
  gs_cl_queue *queue = result ? NULL : gs_cl_find_queue(handle);
  if (queue) queue->references++;
  if (!result) gs_retain_object(handle);
  return GS_CL_CHECKED(result);
}

cl_int gs_clReleaseCommandQueue(cl_command_queue handle) {
  gs_cl_queue *queue = gs_cl_find_queue(handle);
  bool is_last = false;
  if (queue && queue->references > 0) {
    gs_cl_collect(queue);  // an event still held would put off the queue's destruction
    if ((is_last = !--queue->references)) gs_queue_forget(gs_queue_find((uintptr_t)handle));
  }
  gs_release_object(handle);
  GS_CL_BEGIN(call);
  if (is_last) gs_cl_amd_releasing(queue);
  return gs_cl_end(&call, gs_cl.clReleaseCommandQueue(handle));
}

static gs_cl_forcing forcing_of(cl_command_queue handle) {
  gs_cl_queue *queue = gs_cl_find_queue(handle);
  return queue ? queue->forcing : GS_CL_NOT_FORCED;
}

static cl_int get_original_list(cl_command_queue queue, gs_cl_forcing forcing, GS_CL_INFO) {
  cl_properties list[MAX_LIST + 2] = {0};
  size_t bytes = 0;
  cl_int result = gs_cl.clGetCommandQueueInfo(queue, what, MAX_LIST * sizeof *list, list, &bytes);
  if (result) return result;
  bytes = restore_list(list, bytes / sizeof *list, forcing) * sizeof *list;
  if (value && size < bytes) return OCL_INVALID_VALUE;
  if (value) memcpy(value, list, bytes);
  if (size_out) *size_out = bytes;
  return OCL_SUCCESS;
}

static void hide_bit(void *properties) {
  cl_bitfield bits;
  memcpy(&bits, properties, sizeof bits);  // Java's buffers need not be aligned
  bits &= ~(cl_bitfield)OCL_QUEUE_PROFILING_ENABLE;
  memcpy(properties, &bits, sizeof bits);
}

cl_int gs_clGetCommandQueueInfo(cl_command_queue queue, GS_CL_INFO) {
  gs_cl_forcing forcing = forcing_of(queue);
  if (forcing && what == OCL_QUEUE_PROPERTIES_ARRAY) {
    return GS_CL_CHECKED(get_original_list(queue, forcing, GS_CL_INFO_ARGS));
  }
  cl_int result = gs_cl.clGetCommandQueueInfo(queue, GS_CL_INFO_ARGS);
  if (forcing && what == OCL_QUEUE_PROPERTIES && !result && value && size >= sizeof(cl_bitfield)) {
    hide_bit(value);
  }
  return GS_CL_CHECKED(result);
}

// OpenCL 1.0 only. An application that sets profiling itself, on or off, has its way.
cl_int gs_clSetCommandQueueProperty(cl_command_queue handle, cl_bitfield properties, cl_bool enable,
                                    cl_bitfield *previous) {
  cl_int result = gs_cl.clSetCommandQueueProperty(handle, properties, enable, previous);
  gs_cl_queue *queue = result ? NULL : gs_cl_find_queue(handle);
  if (queue && queue->forcing && previous) hide_bit(previous);
  if (queue && properties & OCL_QUEUE_PROFILING_ENABLE) {
    queue->forcing = GS_CL_NOT_FORCED;
    queue->profiles = enable;
  }
  return GS_CL_CHECKED(result);
}

cl_int gs_clGetEventProfilingInfo(cl_event event, GS_CL_INFO) {
  cl_command_queue queue = NULL;
  if (event) gs_cl.clGetEventInfo(event, OCL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL);
  return GS_CL_CHECKED(forcing_of(queue) ? OCL_PROFILING_INFO_NOT_AVAILABLE
                                         : gs_cl.clGetEventProfilingInfo(event, GS_CL_INFO_ARGS));
}
