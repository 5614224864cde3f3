// Sees each packet on its way to the hardware, through ROCr's intercept queues.
//
// Streams share queues, and ROCr shows a packet to whichever thread rings the doorbell next, or to
// its own thread when the hardware queue is full. So a packet's origin is not that thread's call:
// it is noted on a ticket when the packet's place in the queue is reserved.
#ifndef GPUSPAN_ROCM_HSA_QUEUES_H
#define GPUSPAN_ROCM_HSA_QUEUES_H

#include <stdbool.h>

// Before ROCm 6.0, an intercept queue reorders packets once the hardware queue beneath it is full.
// With `must_not_fill`, a packet waits for room first, as it would without interception.
void gs_hsa_start_queues(bool must_not_fill);

#endif
