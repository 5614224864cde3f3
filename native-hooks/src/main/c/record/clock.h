// The clock of every record, in nanoseconds. It starts as CLOCK_MONOTONIC. Where the kernel itself
// keeps time by the processor's counter, it then reads that directly, at under half the cost.
#ifndef GPUSPAN_RECORD_CLOCK_H
#define GPUSPAN_RECORD_CLOCK_H

#include <stdatomic.h>
#include <stdint.h>
#include <time.h>

// Nanoseconds per tick times 2^32, or 0 while the counter is not in use; and the clock's origin.
extern _Atomic uint64_t gs_clock_scale, gs_clock_counter_origin;

uint64_t gs_system_now(void);

static inline uint64_t gs_scaled_counter(uint64_t scale) {
#if defined(__x86_64__)
  return (uint64_t)((unsigned __int128)__builtin_ia32_rdtsc() * scale >> 32);
#else
  (void)scale;
  return 0;
#endif
}

static inline uint64_t gs_now(void) {
  uint64_t scale = atomic_load_explicit(&gs_clock_scale, memory_order_acquire);
  if (!scale) return gs_system_now();
  return gs_scaled_counter(scale) +
         atomic_load_explicit(&gs_clock_counter_origin, memory_order_relaxed);
}

// The end of what began at `start`. The clock can step back when it changes its source.
static inline uint64_t gs_now_since(uint64_t start) {
  uint64_t now = gs_now();
  return now > start ? now : start;
}

// For the drain thread, now and then. It measures the counter's rate, starts to use it, and gives
// it up for good if it ever parts from the system's clock, as after a suspend or a migration.
void gs_clock_check(void);

#endif
