// Live device memory. An allocation counts once, in the outermost call that made it, and stops
// counting in the first call that frees its address.
#ifndef GPUSPAN_ROCM_HSA_MEMORY_H
#define GPUSPAN_ROCM_HSA_MEMORY_H

#include "device/objects.h"

void gs_hsa_allocated(gs_record *record, uint16_t device, const void *address, uint64_t bytes);

// Ends the description of a call that has pinned host memory.
void gs_hsa_pinned(gs_record *record, const void *address);

#endif
