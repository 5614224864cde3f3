#include "backends/opencl/clock.h"

// About 120 parts in a million, which is more than two crystals differ by.
enum { DRIFT_SHIFT = 13 };

// Each call's start gives a lower bound of the offset, and the estimate is the highest of these.
// One offset for all commands keeps their order and the gaps between them. It fades by the worst
// drift, so that it stays a lower bound and no command seems to end after the wait for it did.
uint64_t gs_cl_host_time(gs_cl_clock *clock, uint64_t queued, uint64_t earliest, uint64_t latest) {
  uint64_t as_of = atomic_load_explicit(&clock->as_of, memory_order_relaxed);
  uint64_t age = queued > as_of ? queued - as_of : as_of - queued;
  uint64_t time =
      queued + atomic_load_explicit(&clock->offset, memory_order_relaxed) - (age >> DRIFT_SHIFT);
  if (as_of && time >= earliest && time <= latest) return time;
  atomic_store_explicit(&clock->offset, earliest - queued, memory_order_relaxed);
  atomic_store_explicit(&clock->as_of, queued, memory_order_relaxed);
  return earliest;
}
