// The part of a command's wait in which its device ran the work of others. The rest of the wait is
// behind its own request's work, as for a download behind its kernel, or is the launch's latency.
#ifndef GPUSPAN_METRICS_CONTENTION_H
#define GPUSPAN_METRICS_CONTENTION_H

#include <stdint.h>

#include "record/record.h"

// Takes a device record and its wait. Only work that has been reported by then is known, and of
// that the latest 256 stretches. `party` tells requests apart, or outside any, threads.
uint64_t gs_add_contender(const gs_record *work, gs_name device, uint16_t party, uint64_t wait_ns);

#endif
