// The time of a capture. A batch that begins in it is recorded whole, whatever the policy says.
#ifndef GPUSPAN_SAMPLING_WINDOW_H
#define GPUSPAN_SAMPLING_WINDOW_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

// Both are 0 until the first capture, and stay as they are after one.
extern _Atomic uint64_t gs_window_from, gs_window_until;

static inline bool gs_is_in_window(uint64_t time) {
  return __builtin_expect(time < atomic_load_explicit(&gs_window_until, memory_order_relaxed), 0) &&
         time >= atomic_load_explicit(&gs_window_from, memory_order_relaxed);
}

// It begins now, and ends by itself, whatever becomes of the thread that opened it.
void gs_open_window(uint64_t length_ns);

// Ends it now, unless it is over.
void gs_close_window(void);

#endif
