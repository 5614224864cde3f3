// What a hook uses to record a call and the device work that it started. Nothing here locks, calls
// malloc after a thread's first call, or changes errno.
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
#include <time.h>

#include "record/fields.h"
#include "record/loss.h"
#include "record/record.h"

// The clock of every record, which is also System.nanoTime().
static inline uint64_t gs_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

// Prepares for threads to write records.
bool gs_threads_start(void);

// Whether the user wants this layer and tracing has not stopped. Api calls are recorded whenever
// any native layer is on, because the others hang beneath them; ask before doing optional work.
bool gs_tracing(gs_layer layer);

typedef struct gs_call {
  gs_record record;
  const char *message;  // optional description of a failure; read by gs_end
  struct gs_thread *thread;
  struct gs_call *outer;
} gs_call;

// Starts a call beneath the one in progress on this thread, whether Java or native. Once tracing
// has stopped, the call is still safe to fill in and end, and nothing is written.
void gs_begin(gs_call *call, gs_layer layer, gs_api api, gs_operation operation, gs_name name);

// Ends the call and writes it. The end time is now, unless the hook has set record.end itself.
void gs_end(gs_call *call);

// Ends the call without a trace. Only for a call with no children and no expected device work.
void gs_discard(gs_call *call);

// Writes a chatty call that failed. `start` is gs_now() from just before it.
void gs_failed_call(gs_api api, gs_name name, uint64_t start, gs_name error);

// The call that enqueued a piece of device work.
typedef struct {
  uint64_t id, lane, start;
} gs_origin;

// Promises one device record beneath the innermost api call on this thread; its batch waits for it.
// Returns false, with nothing promised, when no api call is in progress.
bool gs_expect_device_work(gs_origin *origin);

// The innermost api call in progress on this thread, or NULL. An inner hook may add fields to it,
// as when only the dispatch packet reveals a launch's kernel name.
gs_call *gs_current_call(void);

// Whether any call, Java or native, is in progress on this thread.
bool gs_inside_call(void);

// The name to show for a kernel launched now: the Java class inside Aparapi, otherwise `native`.
gs_name gs_kernel_name(gs_name native);

// Starts a device record. The caller sets start, end and fields, then calls gs_write. A launch is
// named after its kernel, and a copy by gs_copy_name.
void gs_device_record(gs_record *record, const gs_origin *origin, gs_api api,
                      gs_operation operation, gs_name name);

// "copy host→device" and so on for a direction, or "copy" for 0.
gs_name gs_copy_name(gs_name direction);

// Writes a finished record from any thread, before or after its parent.
void gs_write(gs_record *record);

// The same for many records with one reading of the clock, taken after their parents had ended.
void gs_write_as_of(gs_record *record, uint64_t now);

// Withdraws a promise of device work, so that its batch stops waiting. If a span is lost by this,
// also call gs_count_loss.
void gs_settle(const gs_origin *origin);

// Feeds gpu.memory.allocated from outside a traced call, such as a destructor callback.
void gs_memory_changed(gs_api api, int64_t bytes);

// Makes this thread's native calls children of a Java call. `lane` replaces the
// thread's own unless it is 0, and `kernel` is what gs_kernel_name then prefers.
void gs_attach(uint64_t call, uint64_t lane, gs_name kernel);

// Undoes gs_attach. Returns whether the thread has written a record since.
bool gs_detach(void);

// Writes a java record, in the thread's own lane if it names none, and detaches the thread.
void gs_write_java(gs_record *record);

#endif
