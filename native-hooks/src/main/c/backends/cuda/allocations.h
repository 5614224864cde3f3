// The sizes of live device allocations, because a free names only the address.
#ifndef GPUSPAN_CUDA_ALLOCATIONS_H
#define GPUSPAN_CUDA_ALLOCATIONS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  uint64_t address, bytes;
  const void *context;  // whose end frees it too, or NULL
} gs_cuda_allocation;

// Returns false if there is no room. Such an allocation must stay out of gpu.memory.allocated.
bool gs_cuda_remember_allocation(gs_cuda_allocation allocation);

// Returns what was remembered, or 0 bytes.
gs_cuda_allocation gs_cuda_forget_allocation(uint64_t address);

// Returns the bytes that go with the context.
uint64_t gs_cuda_forget_context(const void *context);

#endif
