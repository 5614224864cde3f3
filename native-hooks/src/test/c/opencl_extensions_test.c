// The extension functions, where real runtimes cannot be made to show it. ExtensionsIT has the
// rest.
#include <assert.h>
#include <string.h>

#include "backends/opencl/svm.h"
#include "interpose/detours.h"
#include "opencl/double.h"
#include "support/notices.h"
#include "support/reader.h"

static struct _cl_platform_id platform = {.name = "Stand-in"};
static struct _cl_device_id device = {.platform = &platform};
static struct _cl_command_queue handles[2];

// What the platform answers to any name.
static void *offered;

static void *offer(const char *name) { return *name ? offered : NULL; }

static void *offer_for(cl_platform_id asked, const char *name) {
  return asked ? offer(name) : NULL;
}

static void *look_up(const char *name, void *real) {
  offered = real;
  return gs_clGetExtensionFunctionAddressForPlatform(&platform, name);
}

#define LOOK_UP(name, real) ((gs_##name##_function *)look_up(#name, (void *)real))

static cl_int refuse_free(cl_context context, void *address) {
  (void)context, (void)address;
  return OCL_INVALID_CONTEXT;
}

static cl_int accept_free(cl_context context, void *address) {
  (void)context, (void)address;
  return OCL_SUCCESS;
}

static void *allocate(cl_context context, cl_device_id on, const cl_properties *properties,
                      size_t bytes, cl_uint alignment, cl_int *error) {
  (void)context, (void)on, (void)properties, (void)bytes, (void)alignment, (void)error;
  static char memory[64];
  return memory;
}

static void each_platforms_call_goes_to_its_own_function(void) {
  gs_clMemFreeINTEL_function *refusing = LOOK_UP(clMemFreeINTEL, refuse_free);
  gs_clMemFreeINTEL_function *accepting = LOOK_UP(clMemFreeINTEL, accept_free);
  assert(gs_clGetExtensionFunctionAddress("clMemFreeINTEL") == (void *)accepting);
  char *address = LOOK_UP(clDeviceMemAllocINTEL, allocate)(NULL, &device, NULL, 64, 0, NULL);

  assert(refusing(NULL, address) == OCL_INVALID_CONTEXT);
  assert(memory_allocated(GS_OPENCL) == 64 && gs_cl_svm_size(address + 63) == 64);
  assert(accepting(NULL, address) == OCL_SUCCESS);
  assert(memory_allocated(GS_OPENCL) == 0 && !gs_cl_svm_size(address));
  collect();
  assert(count_named("clMemFreeINTEL") == 2);
}

static void other_answers_pass_through(void) {
  assert(!look_up("clMemFreeINTEL", NULL));
  assert(look_up("clCommandCopyBufferKHR", &device) == &device);
  void *exported = (void *)gs_cl.clEnqueueAcquireGLObjects;
  assert(look_up("clEnqueueAcquireGLObjects", exported) ==
         gs_detour(gs_clEnqueueAcquireGLObjects, (void **)&gs_cl.clEnqueueAcquireGLObjects));
}

static void too_many_platforms_keep_their_own_functions(void) {
  static char copies[9];
  for (int i = 0; i < 8; i++) assert(look_up("clEnqueueMemsetINTEL", copies + i) != copies + i);
  listen_for_notices();
  assert(look_up("clEnqueueMemsetINTEL", copies + 8) == copies + 8);
  assert(only_notice_has("over 8 OpenCL platforms"));
}

static bool wraps_revision(cl_uint revision) {
  device.command_buffer_revision = revision;
  return look_up("clRetainCommandBufferKHR", &device) != &device;
}

static void an_unknown_revision_of_command_buffers_is_left_alone(void) {
  listen_for_notices();
  assert(!wraps_revision(0) && wraps_revision(0x9000) && wraps_revision(0x9008));
  assert(!wraps_revision(0x9009) && !wraps_revision(1 << 22));
  assert(only_notice_has("revision 0.9.9 of cl_khr_command_buffer"));
  assert(wraps_revision(0x9006));
  assert(gs_clGetExtensionFunctionAddress("clRetainCommandBufferKHR") == &device);
}

static cl_command_queue new_queue(int handle, cl_bitfield properties) {
  runtime.next_queue = &handles[handle];
  return gs_clCreateCommandQueue(NULL, &device, properties, NULL);
}

static cl_int run_buffer(cl_uint count, cl_command_queue *queues, cl_command_buffer_khr buffer,
                         GS_CL_WAITS) {
  (void)count, (void)wait_count, (void)waits;
  return buffer ? gs_cl.clEnqueueMarkerWithWaitList(*queues, 0, NULL, event)
                : OCL_INVALID_COMMAND_BUFFER_KHR;
}

static cl_int enqueue_buffer(cl_command_queue queue, bool is_valid, cl_event wait) {
  return LOOK_UP(clEnqueueCommandBufferKHR, run_buffer)(
      1, &queue, is_valid ? (void *)&device : NULL, wait != NULL, wait ? &wait : NULL, NULL);
}

static void a_buffer_is_timed_from_its_turn(void) {
  assert(!enqueue_buffer(new_queue(0, 0), true, NULL) && runtime.live_events == 2);
  complete(previous_event, 4000, 10);
  complete(last_event, 900000, 10);
  uint64_t truth = last_event->end - previous_event->end;
  collect();
  const gs_record *work = only("command buffer");
  assert(work->end - work->start == truth && gs_get(work, &GS_QUEUE_WAIT) == 4010);
  assert(!runtime.live_events);
}

static void a_refused_buffer_keeps_no_event(void) {
  assert(enqueue_buffer(new_queue(0, 0), false, NULL) == OCL_INVALID_COMMAND_BUFFER_KHR);
  assert(!runtime.live_events);
}

static void a_buffer_whose_start_is_unknown_is_counted_as_lost(void) {
  cl_event foreign;
  gs_cl.clEnqueueMarkerWithWaitList(new_queue(1, 0), 0, NULL, &foreign);
  runtime.completes_at_once = true;
  assert(!enqueue_buffer(new_queue(0, 0), true, foreign));
  assert(!enqueue_buffer(new_queue(0, OCL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), true, NULL));
  collect();
  assert(!count_in(GS_DEVICE) && gs_loss_total(GS_LOSS_NO_DEVICE_TIME) == 2);

  complete(foreign, 1, 1);
  assert(!enqueue_buffer(new_queue(0, 0), true, foreign));
  collect();
  gs_cl.clReleaseEvent(foreign);
  assert(count_in(GS_DEVICE) == 1 && !runtime.live_events);
}

int main(void) {
  start_recording(1 << GS_API | 1 << GS_DEVICE, 1 << 20, "");
  install_double();
  platform.devices[0] = &device;
  gs_cl.clGetExtensionFunctionAddress = offer;
  gs_cl.clGetExtensionFunctionAddressForPlatform = offer_for;
  each_platforms_call_goes_to_its_own_function();
  other_answers_pass_through();
  too_many_platforms_keep_their_own_functions();
  an_unknown_revision_of_command_buffers_is_left_alone();
  a_buffer_is_timed_from_its_turn();
  a_refused_buffer_keeps_no_event();
  a_buffer_whose_start_is_unknown_is_counted_as_lost();
  return 0;
}
