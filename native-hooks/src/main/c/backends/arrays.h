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

// CUDA's further formats, whatever their number of channels: (the name after CU_AD_FORMAT_, its
// value, and the width, height and bytes of a block of elements in all planes)
#define GS_BLOCK_FORMATS(X)                \
  X(UNORM_INT8X1, 0xc0, 1, 1, 1)           \
  X(UNORM_INT8X2, 0xc1, 1, 1, 2)           \
  X(UNORM_INT8X4, 0xc2, 1, 1, 4)           \
  X(UNORM_INT16X1, 0xc3, 1, 1, 2)          \
  X(UNORM_INT16X2, 0xc4, 1, 1, 4)          \
  X(UNORM_INT16X4, 0xc5, 1, 1, 8)          \
  X(SNORM_INT8X1, 0xc6, 1, 1, 1)           \
  X(SNORM_INT8X2, 0xc7, 1, 1, 2)           \
  X(SNORM_INT8X4, 0xc8, 1, 1, 4)           \
  X(SNORM_INT16X1, 0xc9, 1, 1, 2)          \
  X(SNORM_INT16X2, 0xca, 1, 1, 4)          \
  X(SNORM_INT16X4, 0xcb, 1, 1, 8)          \
  X(UNORM_INT_101010_2, 0x50, 1, 1, 4)     \
  X(BC1_UNORM, 0x91, 4, 4, 8)              \
  X(BC1_UNORM_SRGB, 0x92, 4, 4, 8)         \
  X(BC2_UNORM, 0x93, 4, 4, 16)             \
  X(BC2_UNORM_SRGB, 0x94, 4, 4, 16)        \
  X(BC3_UNORM, 0x95, 4, 4, 16)             \
  X(BC3_UNORM_SRGB, 0x96, 4, 4, 16)        \
  X(BC4_UNORM, 0x97, 4, 4, 8)              \
  X(BC4_SNORM, 0x98, 4, 4, 8)              \
  X(BC5_UNORM, 0x99, 4, 4, 16)             \
  X(BC5_SNORM, 0x9a, 4, 4, 16)             \
  X(BC6H_UF16, 0x9b, 4, 4, 16)             \
  X(BC6H_SF16, 0x9c, 4, 4, 16)             \
  X(BC7_UNORM, 0x9d, 4, 4, 16)             \
  X(BC7_UNORM_SRGB, 0x9e, 4, 4, 16)        \
  X(NV12, 0xb0, 2, 2, 6)                   \
  X(P010, 0x9f, 2, 2, 12)                  \
  X(P016, 0xa1, 2, 2, 12)                  \
  X(NV16, 0xa2, 2, 1, 4)                   \
  X(P210, 0xa3, 2, 1, 8)                   \
  X(P216, 0xa4, 2, 1, 8)                   \
  X(YUY2, 0xa5, 2, 1, 4)                   \
  X(Y210, 0xa6, 2, 1, 8)                   \
  X(Y216, 0xa7, 2, 1, 8)                   \
  X(AYUV, 0xa8, 1, 1, 4)                   \
  X(Y410, 0xa9, 1, 1, 4)                   \
  X(Y416, 0xb1, 1, 1, 8)                   \
  X(Y444_PLANAR8, 0xb2, 1, 1, 3)           \
  X(Y444_PLANAR10, 0xb3, 1, 1, 6)          \
  X(YUV444_8bit_SemiPlanar, 0xb4, 1, 1, 3) \
  X(YUV444_16bit_SemiPlanar, 0xb5, 1, 1, 6)
#define GS_BLOCK_FORMATS_OF_CUDA_13(X)     \
  X(UINT8_PACKED_422, 0x51, 2, 1, 4)       \
  X(UINT8_PACKED_444, 0x52, 1, 1, 4)       \
  X(UINT8_SEMIPLANAR_420, 0x53, 2, 2, 6)   \
  X(UINT16_SEMIPLANAR_420, 0x54, 2, 2, 12) \
  X(UINT8_SEMIPLANAR_422, 0x55, 2, 1, 4)   \
  X(UINT16_SEMIPLANAR_422, 0x56, 2, 1, 8)  \
  X(UINT8_SEMIPLANAR_444, 0x57, 1, 1, 3)   \
  X(UINT16_SEMIPLANAR_444, 0x58, 1, 1, 6)  \
  X(UINT8_PLANAR_420, 0x59, 2, 2, 6)       \
  X(UINT16_PLANAR_420, 0x5a, 2, 2, 12)     \
  X(UINT8_PLANAR_422, 0x5b, 2, 1, 4)       \
  X(UINT16_PLANAR_422, 0x5c, 2, 1, 8)      \
  X(UINT8_PLANAR_444, 0x5d, 1, 1, 3)       \
  X(UINT16_PLANAR_444, 0x5e, 1, 1, 6)

uint64_t gs_bytes_of_channels(const gs_channels *channels, gs_extent extent, unsigned levels,
                              unsigned flags);

uint64_t gs_bytes_of_array(const gs_array *array);

uint64_t gs_bytes_of_3d_array(const gs_3d_array *array, unsigned levels);

#endif
