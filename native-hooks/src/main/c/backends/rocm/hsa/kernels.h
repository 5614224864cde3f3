// What is known of the kernel behind a dispatch packet's kernel_object.
#ifndef GPUSPAN_ROCM_HSA_KERNELS_H
#define GPUSPAN_ROCM_HSA_KERNELS_H

#include "backends/rocm/hsa/agents.h"

// Each is 0 if unknown. The counts are of registers allocated, which is rounded up from those used.
typedef struct {
  gs_name name;
  uint16_t vgprs, sgprs;
} gs_hsa_kernel;

gs_hsa_kernel gs_hsa_kernel_at(uint64_t kernel_object, const gs_hsa_agent *gpu);

// Reads the register counts for an instruction set such as "gfx90a".
void gs_hsa_count_registers(gs_hsa_kernel *kernel, const gs_hsa_kernel_descriptor *descriptor,
                            const char *isa);

void gs_hsa_forget_kernels(void);

#endif
