// Tells whether the whole process has made no GPU call since some moment. Only that shows that a
// library's method did no GPU work, since it may hand its work to other threads.
#ifndef GPUSPAN_CALLS_GPU_USE_H
#define GPUSPAN_CALLS_GPU_USE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

// Odd while somebody is waiting to hear of a call. Otherwise calls only read it.
extern _Atomic uint64_t gs_call_epoch;

static inline void gs_note_gpu_call(void) {
  uint64_t epoch = atomic_load_explicit(&gs_call_epoch, memory_order_relaxed);
  if (epoch & 1) atomic_compare_exchange_strong(&gs_call_epoch, &epoch, epoch + 1);
}

// Returns what to give to gs_was_absent.
static inline uint64_t gs_listen_for_calls(void) {
  uint64_t epoch = gs_call_epoch;
  return epoch & 1 ? epoch : atomic_fetch_or(&gs_call_epoch, 1) | 1;
}

// Whether a GPU call would be seen, whichever of the loaded runtimes it went to.
bool gs_sees_all_calls(void);

bool gs_was_absent(uint64_t epoch);

// Set for a runtime whose calls may go unseen, such as a second copy of one.
extern atomic_bool gs_has_unwatched_runtime;

#endif
