// Asynchronous copies.
#ifndef GPUSPAN_ROCM_HSA_COPIES_H
#define GPUSPAN_ROCM_HSA_COPIES_H

#include "record/record.h"

// For hipMemcpyKind and hsa_amd_copy_direction_t, which agree.
gs_name gs_hsa_direction_named(int kind);

#endif
