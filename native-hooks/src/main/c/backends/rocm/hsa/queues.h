// Puts a gate before each new queue of a GPU, and leads its write index and doorbell there.
#ifndef GPUSPAN_ROCM_HSA_QUEUES_H
#define GPUSPAN_ROCM_HSA_QUEUES_H

#include "backends/rocm/hsa/abi.h"
#include "calls/call.h"

// Returns false, having done nothing, unless the signal is the doorbell of a closed gate.
bool gs_hsa_ring_doorbell(gs_hsa_signal signal, int64_t value);

// Checks each gate. After the `last` check none may hold a packet, so that one opens them all.
void gs_hsa_check_queues(bool last);

// For a runtime that is shutting down.
void gs_hsa_forget_queues(void);

// Whether this thread's HIP launch has put its packets where they are not read.
bool gs_hsa_launch_was_unseen(const gs_call *call);

#endif
