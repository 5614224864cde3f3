// The little of HIP's ABI that is not in functions.def. hip_abi.cpp holds it to the real header.
#ifndef GPUSPAN_ROCM_HIP_ABI_H
#define GPUSPAN_ROCM_HIP_ABI_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
  uint32_t x, y, z;
} gs_hip_dim3;

typedef struct {
  size_t width, height, depth;
} gs_hip_extent;

typedef struct {
  void *ptr;
  size_t pitch;
} gs_hip_pitched;  // the start of hipPitchedPtr

typedef struct {
  int x, y, z, w;   // bits
} gs_hip_channels;  // the start of hipChannelFormatDesc

typedef struct {
  size_t Width, Height;
  int Format;
  unsigned NumChannels;
} gs_hip_array;

typedef struct {
  size_t Width, Height, Depth;
  int Format;
  unsigned NumChannels, Flags;
} gs_hip_3d_array;

enum { GS_HIP_ARRAY_LAYERED = 1, GS_HIP_ARRAY_CUBEMAP = 4 };

// (the name after HIP_AD_FORMAT_, its value, the bytes of one channel)
#define GS_HIP_FORMATS(X) \
  X(UNSIGNED_INT8, 1, 1)  \
  X(UNSIGNED_INT16, 2, 2) \
  X(UNSIGNED_INT32, 3, 4) \
  X(SIGNED_INT8, 8, 1)    \
  X(SIGNED_INT16, 9, 2)   \
  X(SIGNED_INT32, 10, 4)  \
  X(HALF, 16, 2)          \
  X(FLOAT, 32, 4)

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
