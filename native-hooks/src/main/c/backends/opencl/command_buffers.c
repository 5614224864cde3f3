#include "backends/opencl/command_buffers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/opencl/enqueue.h"
#include "backends/opencl/flushes.h"
#include "backends/opencl/kernels.h"
#include "backends/opencl/platforms.h"
#include "tables/handle_map.h"

// Revisions

#define REVISION(major, minor, patch) ((major) << 22 | (minor) << 12 | (patch))

// 0 if the device does not have the extension, or does not tell.
static cl_uint revision_on(cl_device_id device) {
  size_t size;
  gs_cl_name_version *list = gs_cl_ask_device(device, OCL_DEVICE_EXTENSIONS_WITH_VERSION, &size);
  if (!list) return 0;
  cl_uint revision = 0;
  for (size_t i = 0; i < size / sizeof *list; i++) {
    if (!strcmp(list[i].name, "cl_khr_command_buffer")) revision = list[i].version;
  }
  free(list);
  return revision;
}

// Intel's runtime for CPUs calls the provisional revision that it has 1.0.0.
static bool is_known(cl_platform_id platform, cl_uint revision) {
  return (revision >= REVISION(0, 9, 0) && revision <= REVISION(0, 9, 8)) ||
         (revision == REVISION(1, 0, 0) && gs_cl_platform_is(platform, GS_CL_INTEL));
}

bool gs_cl_knows_command_buffers(cl_platform_id platform) {
  cl_device_id devices[GS_CL_MAX_LISTED];
  cl_uint revision = 0;
  for (cl_uint i = gs_cl_list_devices(platform, devices); i && !revision; i--) {
    revision = revision_on(devices[i - 1]);
  }
  if (!revision || is_known(platform, revision)) return revision;
  GS_NOTICE_ONCE(
      "OpenCL command buffers are not traced: revision %u.%u.%u of cl_khr_command_buffer is not "
      "known",
      revision >> 22, revision >> 12 & 0x3FF, revision & 0xFFF);
  return false;
}

// Recording

enum { NAMED_KERNELS = 3 };

typedef struct {
  _Atomic int references;
  cl_command_queue queue;  // NULL if it has several
  _Atomic gs_name name;
  _Atomic gs_name kernels[NAMED_KERNELS + 1];  // the first distinct ones
} recording;

// A buffer that finds no room here is enqueued without a device span, which is counted.
static gs_handle_map recordings;

static recording *recording_of(cl_command_buffer_khr buffer) {
  return buffer ? (recording *)(uintptr_t)gs_handle_get(&recordings, buffer) : NULL;
}

static cl_command_buffer_khr made(gs_call *call, cl_command_buffer_khr buffer, cl_uint count,
                                  const cl_command_queue *queues, const recording *original,
                                  const cl_int *error) {
  recording *added = buffer ? calloc(1, sizeof *added) : NULL;
  if (added) {
    added->references = 1;
    added->queue = count == 1 && queues ? queues[0] : NULL;
    added->name = original ? original->name : 0;
    for (int i = 0; original && i <= NAMED_KERNELS; i++) added->kernels[i] = original->kernels[i];
    if (!gs_handle_put(&recordings, buffer, (uintptr_t)added)) free(added);
  }
  gs_cl_end(call, buffer ? OCL_SUCCESS : *error);
  return buffer;
}

cl_command_buffer_khr gs_clCreateCommandBufferKHR(GS_CL_REAL(clCreateCommandBufferKHR),
                                                  cl_uint count, const cl_command_queue *queues,
                                                  const cl_properties *properties, cl_int *error) {
  GS_CL_CATCH(error);
  GS_CL_BEGIN(call);
  return made(&call, real(count, queues, properties, error), count, queues, NULL, error);
}

cl_command_buffer_khr gs_clRemapCommandBufferKHR(GS_CL_REAL(clRemapCommandBufferKHR),
                                                 cl_command_buffer_khr original, cl_bool automatic,
                                                 cl_uint count, const cl_command_queue *queues,
                                                 cl_uint command_count,
                                                 const cl_mutable_command_khr *commands,
                                                 cl_mutable_command_khr *remapped, cl_int *error) {
  GS_CL_CATCH(error);
  GS_CL_BEGIN(call);
  cl_command_buffer_khr buffer =
      real(original, automatic, count, queues, command_count, commands, remapped, error);
  return made(&call, buffer, count, queues, recording_of(original), error);
}

cl_int gs_clRetainCommandBufferKHR(GS_CL_REAL(clRetainCommandBufferKHR),
                                   cl_command_buffer_khr buffer) {
  cl_int result = real(buffer);
  recording *known = result ? NULL : recording_of(buffer);
  if (known) known->references++;
  return GS_CL_CHECKED(result);
}

// It is forgotten first, since the runtime may at once give its handle to another thread.
cl_int gs_clReleaseCommandBufferKHR(GS_CL_REAL(clReleaseCommandBufferKHR),
                                    cl_command_buffer_khr buffer) {
  recording *known = recording_of(buffer);
  if (known && !--known->references) {
    gs_handle_remove(&recordings, buffer);
    free(known);
  }
  GS_CL_BEGIN(call);
  return gs_cl_end(&call, real(buffer));
}

cl_int gs_clCommandNDRangeKernelKHR(GS_CL_REAL(clCommandNDRangeKernelKHR),
                                    cl_command_buffer_khr buffer, cl_command_queue queue,
                                    const cl_properties *properties, cl_kernel kernel,
                                    cl_uint dimensions, const size_t *offset, const size_t *grid,
                                    const size_t *workgroup, cl_uint wait_count,
                                    const cl_uint *waits, cl_uint *point,
                                    cl_mutable_command_khr *command) {
  cl_int result = real(buffer, queue, properties, kernel, dimensions, offset, grid, workgroup,
                       wait_count, waits, point, command);
  recording *known = result ? NULL : recording_of(buffer);
  gs_name name = known ? gs_cl_kernel_name(kernel) : 0;
  for (int i = 0; name && i <= NAMED_KERNELS; i++) {
    gs_name held = 0;
    if (atomic_compare_exchange_strong(&known->kernels[i], &held, name) || held == name) break;
  }
  return GS_CL_CHECKED(result);
}

// "command buffer (scale, add)", or 0 without kernels.
static gs_name name_after_kernels(const recording *known) {
  char text[GS_MAX_NAME_BYTES], *end = text;
  for (int i = 0; i <= NAMED_KERNELS && known->kernels[i]; i++) {
    end += sprintf(end, "%s%.200s", i ? ", " : "command buffer (",
                   i < NAMED_KERNELS ? gs_name_text(known->kernels[i]) : "…");
  }
  if (end == text) return 0;
  strcpy(end, ")");
  return gs_intern(text);
}

cl_int gs_clFinalizeCommandBufferKHR(GS_CL_REAL(clFinalizeCommandBufferKHR),
                                     cl_command_buffer_khr buffer) {
  GS_CL_BEGIN(call);
  cl_int result = real(buffer);
  recording *known = result ? NULL : recording_of(buffer);
  if (known) known->name = name_after_kernels(known);
  return gs_cl_end(&call, result);
}

// Running

// A buffer keeps its queue alive, but one that the application has released must not be adopted.
static cl_command_queue default_queue(const recording *known) {
  gs_cl_queue *queue = known && known->queue ? gs_cl_find_queue(known->queue) : NULL;
  return queue && queue->references > 0 ? known->queue : NULL;
}

// Whether nothing but the queue's earlier commands can hold the buffer back.
static bool starts_in_turn(const gs_cl_queue *queue, cl_uint wait_count, const cl_event *waits) {
  uint16_t number = gs_cl_queue_number(queue->handle);
  for (cl_uint i = 0; waits && i < wait_count; i++) {
    if (number && gs_position_of(waits[i]).queue == number) continue;
    if (!waits[i] || gs_cl_status_of(queue->device, waits[i]) != OCL_COMPLETE) return false;
  }
  return queue->commands.in_order;
}

// On PoCL and Intel's runtime for CPUs, a buffer's event times only a marker after its last
// command. So another marker goes before it. That one gets no wait list, or it would hold the queue
// up if the buffer were then refused.
static cl_event mark_opening(const gs_cl_queue *queue, cl_uint wait_count, const cl_event *waits) {
  cl_event marker;
  bool marked = queue && gs_cl.clEnqueueMarkerWithWaitList &&
                starts_in_turn(queue, wait_count, waits) &&
                !gs_cl.clEnqueueMarkerWithWaitList(queue->handle, 0, NULL, &marker);
  return marked ? marker : NULL;
}

cl_int gs_clEnqueueCommandBufferKHR(GS_CL_REAL(clEnqueueCommandBufferKHR), cl_uint count,
                                    cl_command_queue *queues, cl_command_buffer_khr buffer,
                                    GS_CL_WAITS) {
  const recording *known = recording_of(buffer);
  cl_command_queue queue = !count ? default_queue(known) : count == 1 && queues ? queues[0] : NULL;
  gs_name name = known ? known->name : 0;
  gs_cl_enqueue e;
  event = gs_cl_begin_enqueue(&e, GS_CL_THIS_FUNCTION, queue,
                              name ? name : GS_NAME("command buffer"), GS_CL_WAITS_ARGS);
  e.work.is_buffer = true;
  e.work.opening = mark_opening(e.queue, wait_count, waits);
  e.result = real(count, queues, buffer, GS_CL_WAITS_ARGS);
  return gs_cl_end_enqueue(&e, GS_CL_WAITS_ARGS);
}
