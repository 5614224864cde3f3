// Live device memory, for gpu.memory.allocated. An allocation counts once, in the outermost call
// that made it, and stops counting in the first call that frees its address.
#ifndef GPUSPAN_ROCM_HSA_MEMORY_H
#define GPUSPAN_ROCM_HSA_MEMORY_H

#include <stdbool.h>

#include "record/record.h"

void gs_hsa_allocated(gs_record *record, const void *address, uint64_t bytes);

// Call this before freeing, since the address may be handed out again at once. Returns the size
// that was counted, or 0.
uint64_t gs_hsa_freeing(const void *address);

void gs_hsa_freed(gs_record *record, const void *address, uint64_t bytes, bool succeeded);

#endif
