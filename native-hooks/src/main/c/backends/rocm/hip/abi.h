// The little of HIP's ABI that is not in functions.def. hip_abi.cpp holds it to the real header.
#ifndef GPUSPAN_ROCM_HIP_ABI_H
#define GPUSPAN_ROCM_HIP_ABI_H

#include "backends/arrays.h"

typedef struct {
  uint32_t x, y, z;
} gs_hip_dim3;

typedef struct {
  void *ptr;
  size_t pitch;
} gs_hip_pitched;  // the start of hipPitchedPtr

typedef struct {
  int type, id;
} gs_hip_location;

// As hipRuntimeGetVersion gives it.
enum { GS_HIP_VERSION_5_3 = 50300000 };

// Where hipMemAllocationProp has its location.
#define GS_HIP_LOCATION_OFFSET(version) ((version) < GS_HIP_VERSION_5_3 ? 4 : 8)

enum { GS_HIP_LOCATION_DEVICE = 1 };

enum { GS_HIP_TO_DEVICE = 1, GS_HIP_TO_HOST, GS_HIP_ON_DEVICE };

enum { GS_HIP_ERROR_NOT_READY = 600, GS_HIP_ERROR_PEER_ACCESS_ALREADY_ENABLED = 704 };

#endif
