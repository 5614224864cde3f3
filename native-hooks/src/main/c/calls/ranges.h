// The ranges with which a library names its work, through NVTX or ROCTx; see docs/libraries.md.
//
// An open range is only an entry in its thread's list, and holds neither a lane nor a batch. The
// first call of each batch that it encloses writes its record, and its end writes another if that
// batch is still open. No call names a range as its parent: RangeNesting.java goes by the times.
#ifndef GPUSPAN_CALLS_RANGES_H
#define GPUSPAN_CALLS_RANGES_H

#include "threads/thread.h"

enum {
  GS_MAX_OPEN_RANGES = 32,  // on one thread; the oldest gives way
  GS_MAX_RANGE_NAME = 200,  // bytes
  GS_MAX_RANGE_WAITS = 16,  // that a batch outlasts so that a range in it stays whole
};

// A domain has a stack of its own on each thread. It is known by the address of its name, which may
// be empty and must last for ever. A NULL `name` is none. Nothing here changes errno.
void gs_push_range(gs_api api, const char *domain, const char *name);
void gs_pop_range(const char *domain);

// Such a range encloses the calls of the thread that starts it, and any thread may end it. `id` is
// above 1, and unique among the open ranges of the process.
void gs_start_range(gs_api api, const char *domain, const char *name, uint64_t id);
void gs_end_range(uint64_t id);

// For a thread that may have open ranges, right before a call is added to the lane's batch, and
// with the same `does_the_work`.
void gs_add_ranges(gs_thread *thread, gs_lane *lane, const gs_record *call, bool does_the_work);

#endif
