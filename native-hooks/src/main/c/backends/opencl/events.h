// The application's events: who holds them, and what they tell of their queues' progress.
#ifndef GPUSPAN_OPENCL_EVENTS_H
#define GPUSPAN_OPENCL_EVENTS_H

#include "backends/opencl/runtime.h"
#include "flight/holds.h"

// Counts the event that the call in progress gives to the application, and returns its owner.
uint16_t gs_cl_count_event(gs_call *call);

// Notes which user events hold up a call that waits for these events, or with `for_all` for all of
// the queue. A command of an in-order queue, or a barrier, passes that on to the rest of its queue.
typedef enum { GS_CL_WAIT, GS_CL_COMMAND, GS_CL_BARRIER } gs_cl_waiter;
void gs_cl_note_holds(gs_call *call, gs_cl_waiter waiter, cl_command_queue queue, bool for_all,
                      cl_uint count, const cl_event *events);

// Ends a call that may have no command of its own, and may have been given no `event`.
cl_int gs_cl_end_marker(gs_call *call, cl_int result, cl_command_queue queue,
                        const cl_event *event);

// The queue of the events: 0 if they have several, and GS_NO_QUEUE if they have none.
uint16_t gs_cl_queue_of_events(cl_uint count, const cl_event *events);

void gs_cl_events_finished(cl_uint count, const cl_event *events);

#endif
