// The little of HIP's ABI that is not in functions.def. hip_abi.cpp holds it to the real header.
#ifndef GPUSPAN_ROCM_HIP_ABI_H
#define GPUSPAN_ROCM_HIP_ABI_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
  uint32_t x, y, z;
} gs_hip_dim3;

enum { GS_HIP_TO_DEVICE = 1, GS_HIP_TO_HOST, GS_HIP_ON_DEVICE };

enum { GS_HIP_ERROR_NOT_READY = 600, GS_HIP_ERROR_PEER_ACCESS_ALREADY_ENABLED = 704 };

#endif
