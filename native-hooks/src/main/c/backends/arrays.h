// The bytes of the elements of a HIP or CUDA array. The padding that the GPU's tiling adds is not
// known here.
//
// Each function returns 0 if there is no answer: for NULL, an unknown format, or an overflow.
#ifndef GPUSPAN_BACKENDS_ARRAYS_H
#define GPUSPAN_BACKENDS_ARRAYS_H

#include <stddef.h>
#include <stdint.h>

// These are the same in both runtimes. hip_abi.cpp and abi_check.c hold them to the real headers.

typedef struct {
  size_t width, height, depth;
} gs_extent;

typedef struct {
  int x, y, z, w;  // bits
} gs_channels;     // the start of hipChannelFormatDesc

typedef struct {
  size_t Width, Height;
  int Format;
  unsigned NumChannels;
} gs_array;

typedef struct {
  size_t Width, Height, Depth;
  int Format;
  unsigned NumChannels, Flags;
} gs_3d_array;

enum { GS_ARRAY_LAYERED = 1, GS_ARRAY_CUBEMAP = 4 };

// (the name after HIP_AD_FORMAT_ or CU_AD_FORMAT_, its value, the bytes of one channel)
#define GS_ARRAY_FORMATS(X) \
  X(UNSIGNED_INT8, 1, 1)    \
  X(UNSIGNED_INT16, 2, 2)   \
  X(UNSIGNED_INT32, 3, 4)   \
  X(SIGNED_INT8, 8, 1)      \
  X(SIGNED_INT16, 9, 2)     \
  X(SIGNED_INT32, 10, 4)    \
  X(HALF, 16, 2)            \
  X(FLOAT, 32, 4)

uint64_t gs_bytes_of_channels(const gs_channels *channels, gs_extent extent, unsigned levels,
                              unsigned flags);

uint64_t gs_bytes_of_array(const gs_array *array);

uint64_t gs_bytes_of_3d_array(const gs_3d_array *array, unsigned levels);

#endif
