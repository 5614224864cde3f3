// What a hook uses to record a call and the device work that it started. Nothing here waits for
// the device or the drain thread, or changes errno. Only naming a new Java frame calls malloc.
//
//   gs_call call;
//   gs_begin(&call, GS_API, GS_HIP, GS_ALLOC, GS_NAME("hipMalloc"));
//   int result = real_hipMalloc(pointer, bytes);
//   gs_put(&call.record, &GS_MEMORY_BYTES, bytes);
//   if (result) call.record.error = gs_intern_constant(error_name(result));
//   gs_end(&call);
#ifndef GPUSPAN_CALLS_TRACE_H
#define GPUSPAN_CALLS_TRACE_H

#include <stdbool.h>

#include "calls/outstanding.h"
#include "calls/tally.h"
#include "metrics/metrics.h"
#include "record/clock.h"
#include "record/fields.h"
#include "record/loss.h"
#include "record/settings.h"

// Starts a call beneath the one in progress on this thread, whether Java or native. Once tracing
// has stopped, the call is still safe to fill in and end, and nothing is written.
void gs_begin(gs_call *call, gs_layer layer, gs_api api, gs_operation operation, gs_name name);

// Ends the call and writes it. The end time is now, unless the hook has set record.end itself.
void gs_end(gs_call *call);

// Writes a chatty call that failed. `start` is gs_now() from just before it.
void gs_failed_call(gs_api api, gs_name name, uint64_t start, gs_name error);

// Names the kernel before a launch, so that a rare one's batch is kept in time to time it. With 0,
// for a kernel that is not known yet, the launch is timed in any case.
void gs_will_launch(gs_call *call, gs_name kernel);

// Whether anything will use the times of the call's device work: its batch, the metrics, `slow`,
// the profile or the watch for stalls. If not, the back end may call gs_skip_device_work in place
// of gs_expect_device_work.
bool gs_wants_device_times(gs_call *call);
void gs_skip_device_work(gs_call *call);

// Promises one device record beneath the innermost api call on this thread; its batch waits for it.
// Returns false, with nothing promised, when no api call is in progress or it has adopted an
// origin.
bool gs_expect_device_work(gs_origin *origin);

// The same and gs_end in one, at less cost, for a call whose device times are wanted.
void gs_end_expecting(gs_call *call, gs_origin *origin);

#endif
