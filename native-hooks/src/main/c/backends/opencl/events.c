#include "backends/opencl/events.h"

#include <string.h>

#include "backends/opencl/flushes.h"
#include "backends/opencl/queues.h"
#include "threads/stacks.h"

uint16_t gs_cl_count_event(gs_call *call) {
  call->has_event = true;
  return gs_count_object(GS_OPENCL, GS_EVENT, call->record.name, 0, 0);
}

__attribute__((noinline)) void gs_cl_note_holds(gs_call *call, gs_cl_waiter waiter,
                                                cl_command_queue handle, bool for_all,
                                                cl_uint count, const cl_event *events) {
  if (!call->lane) return;
  uint16_t number = handle ? gs_cl_queue_number(handle) : 0;
  const gs_cl_queue *queue = number && waiter != GS_CL_WAIT ? gs_cl_find_queue(handle) : NULL;
  gs_position own = {call->record.id, call->record.start, queue ? number : 0, 0};
  bool and_later = queue && (waiter == GS_CL_BARRIER || queue->commands.in_order);
  bool is_held = for_all && gs_hold_behind_queue(own, and_later, number);
  for (cl_uint i = 0; events && i < count; i++) {
    is_held |= gs_hold_behind_event(own, and_later, events[i], gs_position_of(events[i]));
  }
  call->has_event |= is_held;  // so that its command does not share an item with an earlier one
}

cl_int gs_cl_end_marker(gs_call *call, cl_int result, cl_command_queue queue,
                        const cl_event *event) {
  if (result && gs_any_holds()) gs_drop_holds(call->record.id);
  if (result || !event || !*event) return gs_cl_end(call, result);
  uint16_t owner = gs_cl_count_event(call);
  gs_end(call);
  gs_position position = gs_position_of_call(call);
  position.queue = gs_cl_queue_number(queue);
  gs_file_object(*event, (gs_object){.position = position, .owner = owner});
  return OCL_SUCCESS;
}

// What these mean in a wrapper that has no such parameters.
static const cl_uint wait_count = 0;
static const cl_event *const waits = NULL;

// One that waits for events can hold up its queue, so it counts as a command.
static void begin_marker(gs_call *call, const char *name, cl_command_queue queue, cl_uint count,
                         const cl_event *events) {
  if (gs_any_holds()) {
    bool is_barrier = !strstr(name, "Marker");
    gs_cl_note_holds(call, is_barrier ? GS_CL_BARRIER : GS_CL_COMMAND, queue, !count, count,
                     events);
  }
  if (!count) return;
  call->record.flags = GS_HAS_WAIT_LIST;
  gs_enqueues(call, gs_cl_queue_number(queue));
}

#define MARKER(type, name, parameters, arguments)                       \
  cl_int gs_##name parameters {                                         \
    GS_CL_BEGIN(call);                                                  \
    begin_marker(&call, #name, queue, wait_count, waits);               \
    return gs_cl_end_marker(&call, gs_cl.name arguments, queue, event); \
  }
GS_CL_MARKERS(MARKER)

cl_int gs_clEnqueueBarrier(cl_command_queue queue) {
  GS_CL_BEGIN(call);
  begin_marker(&call, __func__, queue, 0, NULL);
  return gs_cl_end_marker(&call, gs_cl.clEnqueueBarrier(queue), queue, NULL);
}

cl_int gs_clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event *events) {
  GS_CL_BEGIN(call);
  begin_marker(&call, __func__, queue, count, events);
  return gs_cl_end_marker(&call, gs_cl.clEnqueueWaitForEvents(queue, count, events), queue, NULL);
}

// Nobody can ask for the line once something hangs behind the event.
static gs_name site_of_user_event(uint64_t now) {
  const gs_thread *thread = &gs_this_thread;
  if (thread->lane && !gs_lane_lacks_site(thread->lane)) return gs_lane_site(thread->lane);
  if (!thread->lane && thread->note.call.site) return thread->note.call.site;
  return gs_find_site_in_advance(GS_SYNC, &now, true);
}

cl_event gs_clCreateUserEvent(cl_context context, cl_int *error) {
  GS_CL_CATCH(error);
  cl_event event = gs_cl.clCreateUserEvent(context, error);
  if (!event) GS_CL_CHECKED(*error);
  gs_object_made(GS_OPENCL, GS_EVENT, GS_CL_THIS_FUNCTION.name, event);
  if (event && gs_recording) {
    uint64_t now = gs_now();
    gs_user_event_made(event, site_of_user_event(now), now);
  }
  return event;
}

// The runtime may run what was held up before it returns. It refuses a positive status.
cl_int gs_clSetUserEventStatus(cl_event event, cl_int status) {
  if (status <= OCL_COMPLETE && gs_any_holds()) gs_user_event_set(event, gs_now());
  return GS_CL_CHECKED(gs_cl.clSetUserEventStatus(event, status));
}

cl_int gs_clReleaseEvent(cl_event event) {
  gs_object released = gs_take_object(event);
  if (released.owner && !released.position.call && gs_any_holds()) gs_user_event_released(event);
  gs_object_gone(released);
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
      if (gs_any_holds()) gs_holds_polled(position, gs_now());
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
