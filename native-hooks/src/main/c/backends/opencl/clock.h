// Places a device's timestamps on the host's clock. The two are unrelated and drift apart, and few
// runtimes can read both at once. But a command's QUEUED time lies within its enqueue call.
#ifndef GPUSPAN_OPENCL_CLOCK_H
#define GPUSPAN_OPENCL_CLOCK_H

#include <stdatomic.h>
#include <stdint.h>

// The best estimate so far. Threads may race on it: it is used only where it fits the facts.
typedef struct {
  _Atomic uint64_t offset, as_of;
} gs_cl_clock;

// Returns the host's time for the device's time `queued`, from `earliest` to `latest`.
uint64_t gs_cl_host_time(gs_cl_clock *clock, uint64_t queued, uint64_t earliest, uint64_t latest);

#endif
