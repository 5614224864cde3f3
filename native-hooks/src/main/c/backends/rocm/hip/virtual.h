// The physical memory of hipMemCreate, which lives until its last handle and mapping are gone.
//
// HIP's releases count those references differently: hipMemRetainAllocationHandle takes one only in
// the latest. So they are not counted again here. The memory is filed under the handle that ROCr
// gives to HIP, and stops counting when HIP gives that back, which 6.1 never does. From 5.3 to 6.0
// HIP asks ROCr for no handle, cannot map the memory, and frees it in hipMemRelease.
#ifndef GPUSPAN_ROCM_HIP_VIRTUAL_H
#define GPUSPAN_ROCM_HIP_VIRTUAL_H

#include "backends/rocm/hsa/abi.h"

// To be called before hipMemCreate.
void gs_hip_will_create_memory(void);

// What to file its memory under, once it has succeeded.
const void *gs_hip_created_memory(const void *hip_handle);

// These two wrap ROCr's exported functions and not its tables, so they also work beside a profiler.
extern int (*gs_real_hsa_amd_vmem_handle_create)(gs_hsa_handle pool, size_t bytes, int type,
                                                 uint64_t flags, gs_hsa_handle *out);
extern int (*gs_real_hsa_amd_vmem_handle_release)(gs_hsa_handle handle);

int gs_hip_create_handle(gs_hsa_handle pool, size_t bytes, int type, uint64_t flags,
                         gs_hsa_handle *out);
int gs_hip_release_handle(gs_hsa_handle handle);

#endif
