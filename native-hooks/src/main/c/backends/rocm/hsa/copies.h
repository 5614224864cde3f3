// Asynchronous copies.
#ifndef GPUSPAN_ROCM_HSA_COPIES_H
#define GPUSPAN_ROCM_HSA_COPIES_H

#include "record/record.h"

// The direction in a copy's record, or 0. An enclosing call that names none, such as hipMemcpy with
// hipMemcpyDefault, is given that of the first HSA copy beneath it.
gs_name gs_hsa_direction_in(const gs_record *record);

// For hipMemcpyKind and hsa_amd_copy_direction_t, which agree.
gs_name gs_hsa_direction_named(int kind);

#endif
