// The bytes of an array's elements. The padding that the GPU's tiling adds is not known here.
//
// Each function returns 0 if there is no answer: for NULL, an unknown format, or an overflow.
#ifndef GPUSPAN_ROCM_HIP_ARRAYS_H
#define GPUSPAN_ROCM_HIP_ARRAYS_H

#include "backends/rocm/hip/abi.h"

uint64_t gs_hip_bytes_of_channels(const gs_hip_channels *channels, gs_hip_extent extent,
                                  unsigned levels, unsigned flags);

uint64_t gs_hip_bytes_of_array(const gs_hip_array *array);

uint64_t gs_hip_bytes_of_3d_array(const gs_hip_3d_array *array, unsigned levels);

#endif
