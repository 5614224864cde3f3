#include "backends/arrays.h"

#include <stdbool.h>

// A dimension that an array lacks is given as 0.
static uint64_t length_at(uint64_t length, unsigned level) {
  return length >> level ? length >> level : 1;
}

// The smallest rectangle of elements that is stored whole.
typedef struct {
  uint64_t width, height, bytes;
} block;

static uint64_t blocks_at(uint64_t length, unsigned level, uint64_t of_block) {
  return (length_at(length, level) - 1) / of_block + 1;
}

static uint64_t bytes_of(block unit, gs_extent extent, unsigned levels, unsigned flags) {
  if (!extent.width || levels > 64) return 0;
  // Layers and faces are counted in the depth, and each level has all of them.
  bool keeps_depth = flags & (GS_ARRAY_LAYERED | GS_ARRAY_CUBEMAP);
  int64_t total = 0;
  for (unsigned level = 0; level == 0 || level < levels; level++) {
    uint64_t bytes;
    if (__builtin_mul_overflow(unit.bytes, blocks_at(extent.width, level, unit.width), &bytes) ||
        __builtin_mul_overflow(bytes, blocks_at(extent.height, level, unit.height), &bytes) ||
        __builtin_mul_overflow(bytes, length_at(extent.depth, keeps_depth ? 0 : level), &bytes) ||
        __builtin_add_overflow(total, bytes, &total)) {
      return 0;
    }
  }
  return (uint64_t)total;
}

// HIP gives every channel the width of the first.
uint64_t gs_bytes_of_channels(const gs_channels *channels, gs_extent extent, unsigned levels,
                              unsigned flags) {
  if (!channels || (channels->x != 8 && channels->x != 16 && channels->x != 32)) return 0;
  int count = 1 + (channels->y != 0) + (channels->z != 0) + (channels->w != 0);
  return bytes_of((block){1, 1, (uint64_t)(channels->x / 8 * count)}, extent, levels, flags);
}

static block block_of(int format, unsigned channels) {
#define OF_CHANNELS(name, value, bytes) \
  if (format == value) return (block){1, 1, (uint64_t)bytes * channels};
#define OF_BLOCK(name, value, width, height, bytes) \
  if (format == value) return (block){width, height, bytes};
  GS_ARRAY_FORMATS(OF_CHANNELS)
  GS_BLOCK_FORMATS(OF_BLOCK)
  GS_BLOCK_FORMATS_OF_CUDA_13(OF_BLOCK)
  return (block){1, 1, 0};
}

uint64_t gs_bytes_of_array(const gs_array *array) {
  if (!array) return 0;
  return bytes_of(block_of(array->Format, array->NumChannels),
                  (gs_extent){array->Width, array->Height, 0}, 1, 0);
}

uint64_t gs_bytes_of_3d_array(const gs_3d_array *array, unsigned levels) {
  if (!array) return 0;
  return bytes_of(block_of(array->Format, array->NumChannels),
                  (gs_extent){array->Width, array->Height, array->Depth}, levels, array->Flags);
}
