// What a hook uses to record a call and the device work that it started. Nothing here waits for
// the device or the drain thread, calls malloc, or changes errno.
//
//   gs_call call;
//   gs_begin(&call, GS_API, GS_HIP, GS_ALLOC, GS_NAME("hipMalloc"));
//   int result = real_hipMalloc(pointer, bytes);
//   gs_put(&call.record, &GS_MEMORY_BYTES, bytes);
//   if (result) call.record.error = gs_intern_constant(error_name(result));
//   gs_end(&call);
#ifndef GPUSPAN_RECORD_TRACE_H
#define GPUSPAN_RECORD_TRACE_H

#include <stdbool.h>

#include "record/clock.h"
#include "record/fields.h"
#include "record/loss.h"
#include "record/metrics.h"
#include "record/outstanding.h"

// Whether the user wants this layer and tracing has not stopped. Api calls are recorded whenever
// any native layer is on, because the others hang beneath them; ask before doing optional work.
bool gs_tracing(gs_layer layer);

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

// Whether anything will use the times of the call's device work: its batch, the metrics, `slow` or
// the watch for stalls. If not, the back end may call gs_skip_device_work in place of
// gs_expect_device_work.
bool gs_wants_device_times(gs_call *call);
void gs_skip_device_work(gs_call *call);

// Promises one device record beneath the innermost api call on this thread; its batch waits for it.
// Returns false, with nothing promised, when no api call is in progress or it has adopted an
// origin.
bool gs_expect_device_work(gs_origin *origin);

// The innermost api call in progress on this thread, or NULL. An inner hook may add fields to it,
// as when only the dispatch packet reveals a launch's kernel name.
gs_call *gs_current_call(void);

// Whether any call, Java or native, is in progress on this thread.
bool gs_inside_call(void);

// The name to show for a kernel launched now, such as the Java class inside Aparapi; or 0.
gs_name gs_java_kernel_name(void);

// Starts a device record. The caller sets start, end and fields, then calls gs_write. A launch is
// named after its kernel, and a copy by gs_copy_name.
void gs_device_record(gs_record *record, const gs_origin *origin, gs_api api,
                      gs_operation operation, gs_name name);

// "copy host→device" and so on for a direction, or "copy" for 0.
gs_name gs_copy_name(gs_name direction);

// Counts a device record and adds it to its batch, from any thread, before or after its call ends.
void gs_write(const gs_origin *origin, gs_record *record);

// Says that promised work has just been seen not to have finished.
void gs_still_running(const gs_origin *origin);

// Withdraws a promise of device work, so that its batch stops waiting. If a span is lost by this,
// also call gs_count_loss.
void gs_settle(const gs_origin *origin);

#endif
