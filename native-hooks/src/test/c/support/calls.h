// Calls and device work, made as the hooks and the Java side make them. Names are native strings
// in all layers, so that the reader can show them.
#ifndef GPUSPAN_TEST_SUPPORT_CALLS_H
#define GPUSPAN_TEST_SUPPORT_CALLS_H

#include "calls/java_calls.h"
#include "check.h"
#include "clock.h"
#include "reader.h"
#include "run.h"
#include "sampling/policy.h"

enum { COPY_BYTES = 64, TRACE_HIGH = 0xdef, TRACE_LOW = 0xabc };

// Starts all layers with the clock stopped, keeping every batch.
void start_with_buffer(size_t bytes);
void start(void);

// Native calls, named "write", "read", "finish" and "launch".
void upload(void);
void download(void);
void finish(int64_t blocked_ns);

// Promises the kernel's record if its times are wanted. If not, returns an origin of zeros.
gs_origin launch(const char *kernel);

void call(const char *name, gs_operation operation);
void fail(const char *name, const char *error);

// Writes the record of a launch, if it was promised. The clock does not move.
void run_kernel(gs_origin origin, const char *kernel, int64_t wait_ns, uint64_t duration_ns);
void fail_kernel(gs_origin origin, const char *kernel);

void launch_and_run(const char *kernel);

// An outermost Java call on a platform thread. A `span` of 0 is none.
gs_lane *enter_with(gs_java_call call, gs_context context);
gs_lane *enter_in(uint64_t span, gs_trace_fate fate, const char *name, gs_operation operation);
gs_lane *enter(const char *name, gs_operation operation);

// Returns whether a call inside it failed.
bool leave(gs_lane *lane);

// Runs each to its end, all at once. A thread gets its number, from 0.
void on_threads(int count, void (*work)(int number));

// How many batches and words of records there is room for now.
typedef struct {
  size_t batches, words;
} room;

room free_room(void);
bool has_room(room expected);

#endif
