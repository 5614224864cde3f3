#include "clock.h"

#include <stdbool.h>

static atomic_bool stopped;
static _Atomic uint64_t passed;

// The linker puts these two in the place of the library's.

uint64_t __real_gs_system_now(void);

uint64_t __wrap_gs_system_now(void) {
  // Relaxed, or TSan would take each reading of the clock for synchronisation.
  bool runs = !atomic_load_explicit(&stopped, memory_order_relaxed);
  return (runs ? __real_gs_system_now() : 1000 * SECOND) +
         atomic_load_explicit(&passed, memory_order_relaxed);
}

void __wrap_gs_clock_check(void) {}

void stop_clock(void) { stopped = true; }

void pass_time(int64_t ns) { atomic_fetch_add_explicit(&passed, ns, memory_order_relaxed); }
