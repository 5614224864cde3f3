#include "backends/opencl/events.h"

#include <string.h>

#include "backends/opencl/flushes.h"
#include "backends/opencl/queues.h"

uint16_t gs_cl_count_event(gs_call *call) {
  call->has_event = true;
  return gs_count_object(GS_OPENCL, GS_EVENT, call->record.name, 0, 0);
}

cl_int gs_cl_end_marker(gs_call *call, cl_int result, cl_command_queue queue,
                        const cl_event *event) {
  if (result || !event || !*event) return gs_cl_end(call, result);
  uint16_t owner = gs_cl_count_event(call);
  gs_end(call);
  gs_position position = gs_position_of_call(call);
  position.queue = gs_cl_queue_number(queue);
  gs_file_object(*event, (gs_object){.position = position, .owner = owner});
  return OCL_SUCCESS;
}

// What `wait_count` means in a wrapper that has no such parameter.
static const cl_uint wait_count = 0;

// One that waits for events can hold up its queue, so it counts as a command.
static void begin_marker(gs_call *call, cl_command_queue queue, cl_uint waits) {
  if (!waits) return;
  call->record.flags = GS_HAS_WAIT_LIST;
  gs_enqueues(call, gs_cl_queue_number(queue));
}

#define MARKER(type, name, parameters, arguments)                       \
  cl_int gs_##name parameters {                                         \
    GS_CL_BEGIN(call);                                                  \
    begin_marker(&call, queue, wait_count);                             \
    return gs_cl_end_marker(&call, gs_cl.name arguments, queue, event); \
  }
GS_CL_MARKERS(MARKER)

cl_event gs_clCreateUserEvent(cl_context context, cl_int *error) {
  GS_CL_CATCH(error);
  cl_event event = gs_cl.clCreateUserEvent(context, error);
  if (!event) GS_CL_CHECKED(*error);
  gs_object_made(GS_OPENCL, GS_EVENT, GS_CL_THIS_FUNCTION.name, event);
  return event;
}

cl_int gs_clReleaseEvent(cl_event event) {
  gs_release_object(event);
  return GS_CL_CHECKED(gs_cl.clReleaseEvent(event));
}

// An application that polls learns what gpuspan has no event of its own to ask.
cl_int gs_clGetEventInfo(cl_event event, GS_CL_INFO) {
  cl_int result = gs_cl.clGetEventInfo(event, GS_CL_INFO_ARGS), status;
  if (!result && what == OCL_EVENT_COMMAND_EXECUTION_STATUS && value && size >= sizeof status) {
    memcpy(&status, value, sizeof status);  // Java's buffers need not be aligned
    gs_position position = gs_position_of(event);
    if (status == OCL_COMPLETE) gs_position_reached(position, gs_now());
    if (status > OCL_COMPLETE) {
      gs_cl_queue_flushed(position.queue);
      gs_cl_seen_unfinished(position);
    }
  }
  return GS_CL_CHECKED(result);
}

uint16_t gs_cl_queue_of_events(cl_uint count, const cl_event *events) {
  uint16_t found = 0;
  for (cl_uint i = 0; events && i < count; i++) {
    uint16_t queue = gs_position_of(events[i]).queue;
    if (found && queue && queue != found) return 0;
    if (queue) found = queue;
  }
  return found ? found : GS_NO_QUEUE;
}

void gs_cl_events_finished(cl_uint count, const cl_event *events) {
  uint64_t now = gs_now();
  for (cl_uint i = 0; events && i < count; i++) gs_position_reached(gs_position_of(events[i]), now);
}
