// The time in which a device was doing anything. Work that overlaps counts once.
#ifndef GPUSPAN_METRICS_BUSY_H
#define GPUSPAN_METRICS_BUSY_H

#include "record/record.h"

// Returns how much of the work's time is new. Queues report late and in any order, so the past is
// remembered, ever more coarsely: work that is older than the last 128 pieces is partly estimated.
uint64_t gs_add_busy_time(gs_api api, gs_name device, uint64_t start, uint64_t end);

#endif
