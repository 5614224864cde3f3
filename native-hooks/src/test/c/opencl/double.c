#include "double.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

double_state runtime;
_Thread_local cl_event last_event, previous_event;
struct _cl_device_id plain_device;

static cl_int answer(const void *data, size_t bytes, size_t size, void *value, size_t *size_out) {
  if (value && size < bytes) return OCL_INVALID_VALUE;
  if (value) memcpy(value, data, bytes);
  if (size_out) *size_out = bytes;
  return OCL_SUCCESS;
}

#define ANSWER(data) answer(&(data), sizeof(data), size, value, size_out)

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_bitfield properties, cl_int *error) {
  (void)context;
  bool refused = runtime.refuses_profiling && properties & OCL_QUEUE_PROFILING_ENABLE;
  *error = refused ? OCL_INVALID_QUEUE_PROPERTIES : OCL_SUCCESS;
  if (refused) return NULL;
  *runtime.next_queue = (struct _cl_command_queue){.device = device, .properties = properties};
  return runtime.next_queue;
}

static cl_command_queue create_queue_from_list(cl_context context, cl_device_id device,
                                               const cl_properties *list, cl_int *error) {
  cl_bitfield properties = 0;
  size_t length = 0;
  for (; list && list[length]; length += 2) {
    if (list[length] == OCL_QUEUE_PROPERTIES) properties = list[length + 1];
  }
  cl_command_queue queue = create_queue(context, device, properties, error);
  if (queue && list) memcpy(queue->list, list, queue->list_bytes = (length + 1) * sizeof *list);
  return queue;
}

static cl_int accept_queue(cl_command_queue queue) {
  return queue ? OCL_SUCCESS : OCL_INVALID_COMMAND_QUEUE;
}

static cl_int queue_info(cl_command_queue queue, GS_CL_INFO) {
  if (what == OCL_QUEUE_PROPERTIES) return ANSWER(queue->properties);
  if (what == OCL_QUEUE_DEVICE) return ANSWER(queue->device);
  return answer(queue->list, queue->list_bytes, size, value, size_out);
}

static cl_int platform_info(cl_platform_id platform, GS_CL_INFO) {
  (void)what;
  return answer(platform->name, strlen(platform->name) + 1, size, value, size_out);
}

static cl_int list_devices(cl_platform_id platform, cl_bitfield type, cl_uint capacity,
                           cl_device_id *devices, cl_uint *count) {
  (void)type;
  for (*count = 0; *count < 2 && *count < capacity && platform->devices[*count]; ++*count) {
    devices[*count] = platform->devices[*count];
  }
  return *count ? OCL_SUCCESS : OCL_DEVICE_NOT_FOUND;
}

static cl_int device_info(cl_device_id device, GS_CL_INFO) {
  const char *extensions = device->extensions ? device->extensions : "";
  gs_cl_pci_bus_info pci = device->pci;
  cl_uint nvidia_slot = pci.pci_device << 3 | pci.pci_function;
  gs_cl_amd_topology topology = {
      OCL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD, {0}, pci.pci_bus, pci.pci_device, pci.pci_function};
  gs_cl_name_version versions[] = {{1 << 22, "cl_khr_fp64"},
                                   {device->command_buffer_revision, "cl_khr_command_buffer"}};
  switch (what) {
    case OCL_DEVICE_NAME:
      return ANSWER("Stand-in");
    case OCL_DEVICE_PLATFORM:
      return ANSWER(device->platform);
    case OCL_DEVICE_PARENT_DEVICE:
      return ANSWER(device->parent);
    case OCL_DEVICE_TYPE:
      return ANSWER(device->type);
    case OCL_DEVICE_VENDOR_ID:
      return ANSWER(device->vendor);
    case OCL_DEVICE_EXTENSIONS:
      return answer(extensions, strlen(extensions) + 1, size, value, size_out);
    case OCL_DEVICE_EXTENSIONS_WITH_VERSION:
      return ANSWER(versions);
    case OCL_DEVICE_UUID_KHR:
      return ANSWER(device->uuid);
    case OCL_DEVICE_PCI_BUS_INFO_KHR:
      return ANSWER(pci);
    case OCL_DEVICE_PCI_DOMAIN_ID_NV:
      return ANSWER(pci.pci_domain);
    case OCL_DEVICE_PCI_BUS_ID_NV:
      return ANSWER(pci.pci_bus);
    case OCL_DEVICE_PCI_SLOT_ID_NV:
      return ANSWER(nvidia_slot);
    case OCL_DEVICE_TOPOLOGY_AMD:
      return ANSWER(topology);
  }
  return OCL_INVALID_VALUE;
}

static cl_int kernel_info(cl_kernel kernel, GS_CL_INFO) {
  (void)what;
  return answer(kernel->name, strlen(kernel->name) + 1, size, value, size_out);
}

static cl_int release_kernel(cl_kernel kernel) { return kernel ? OCL_SUCCESS : OCL_INVALID_KERNEL; }

void complete(cl_event event, uint64_t wait, uint64_t duration) {
  event->start = event->queued + wait;
  event->end = event->start + duration;
  while (gs_now() + DEVICE_CLOCK_AHEAD < event->end) continue;
  event->status = OCL_COMPLETE;
}

static cl_int enqueue(cl_command_queue queue, cl_event *event) {
  previous_event = last_event;
  last_event = NULL;
  if (!queue || !event) return accept_queue(queue);
  *event = last_event = malloc(sizeof **event);
  **event = (struct _cl_event){1, OCL_RUNNING, queue, gs_now() + DEVICE_CLOCK_AHEAD, 0, 0};
  runtime.live_events++;
  if (runtime.completes_at_once) complete(*event, 10, 20);
  return OCL_SUCCESS;
}

static cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, GS_CL_WAITS) {
  (void)wait_count, (void)waits;
  return kernel ? enqueue(queue, event) : OCL_INVALID_KERNEL;
}

static cl_int enqueue_sharing(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                              GS_CL_WAITS) {
  (void)count, (void)objects, (void)wait_count, (void)waits;
  return enqueue(queue, event);
}

static cl_int enqueue_marker(cl_command_queue queue, GS_CL_WAITS) {
  (void)wait_count, (void)waits;
  return enqueue(queue, event);
}

static cl_int retain_event(cl_event event) {
  runtime.event_calls++;
  event->references++;
  return OCL_SUCCESS;
}

static cl_int release_event(cl_event event) {
  runtime.event_calls++;
  if (--event->references) return OCL_SUCCESS;
  runtime.live_events--;
  free(event);
  return OCL_SUCCESS;
}

static cl_int set_callback(cl_event event, cl_int status, gs_cl_event_callback *callback,
                           void *data) {
  (void)event, (void)status, (void)callback, (void)data;
  return OCL_SUCCESS;
}

static bool flushes_when_asked(cl_event event) {
  return event->queue->device && event->queue->device->flushes_when_asked;
}

static cl_int event_info(cl_event event, GS_CL_INFO) {
  runtime.event_calls++;
  if (what == OCL_EVENT_COMMAND_QUEUE) return ANSWER(event->queue);
  cl_int status = event->status;
  if (status > OCL_COMPLETE && flushes_when_asked(event)) runtime.flushes++;
  return ANSWER(status);
}

static cl_int profiling_info(cl_event event, GS_CL_INFO) {
  runtime.event_calls++;
  for (; runtime.holds_queries; usleep(1000)) runtime.query_is_held = true;
  if (event->status < OCL_COMPLETE && flushes_when_asked(event)) return ANSWER(event->queued);
  if (event->status || !(event->queue->properties & OCL_QUEUE_PROFILING_ENABLE)) {
    return OCL_PROFILING_INFO_NOT_AVAILABLE;
  }
  if (what == OCL_PROFILING_COMMAND_QUEUED) return ANSWER(event->queued);
  return what == OCL_PROFILING_COMMAND_START ? ANSWER(event->start) : ANSWER(event->end);
}

void install_double(void) {
  gs_cl = (gs_cl_functions){
      .clCreateCommandQueue = create_queue,
      .clCreateCommandQueueWithProperties = create_queue_from_list,
      .clRetainCommandQueue = accept_queue,
      .clReleaseCommandQueue = accept_queue,
      .clFinish = accept_queue,
      .clGetCommandQueueInfo = queue_info,
      .clGetDeviceInfo = device_info,
      .clGetPlatformInfo = platform_info,
      .clGetDeviceIDs = list_devices,
      .clFlush = accept_queue,
      .clEnqueueMarkerWithWaitList = enqueue_marker,
      .clGetKernelInfo = kernel_info,
      .clReleaseKernel = release_kernel,
      .clEnqueueTask = enqueue_task,
      .clEnqueueAcquireGLObjects = enqueue_sharing,
      .clEnqueueReleaseGLObjects = enqueue_sharing,
      .clSetEventCallback = set_callback,
      .clRetainEvent = retain_event,
      .clReleaseEvent = release_event,
      .clGetEventInfo = event_info,
      .clGetEventProfilingInfo = profiling_info,
  };
}
