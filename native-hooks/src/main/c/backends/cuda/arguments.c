#include "backends/cuda/arguments.h"

#include <string.h>

#include "backends/arrays.h"
#include "backends/cuda/abi.h"
#include "record/fields.h"

typedef enum {
  SIZE,         // a factor of the size in bytes
  SHORTS,       // the same, of elements of 2 bytes
  INTS,         // and of 4
  PITCH,        // points to such a factor, which the call sets
  ADDRESS,      // device memory
  NEW_ADDRESS,  // points to the address that the call sets
  KIND,         // a cudaMemcpyKind
  SOURCE,       // a CUmemorytype
  TARGET,
  ARRAY,     // points to its description
  ARRAY_3D,  // the same, of one that may have LEVELS
  LEVELS,
  COUNT,  // of the copies in a batch, whose SIZES or BOXES follow
  SIZES,
  BOXES,

  // The rest are those of handles.def.
  STREAM,
  EVENT,
  CONTEXT,
  DESTROYED,
  FLAGS,
  NEW_STREAM,  // points to the handle that the call sets
  NEW_EVENT,
  NEW_PROGRAM,
} role;

static const struct {
  const char *function, *version;
  role role;
  bool indirect;
  uint8_t offset;
} LINES[] = {
#define ARGUMENT(function, version, role, parameter, offset) \
  {#function, #version, role, false, offset},
#define MEMBER(function, version, first, role, member, offset) \
  {#function, #version, role, true, offset},
#define SINCE_CUDA_13(line) line
#include "backends/cuda/arguments.def"
#include "backends/cuda/handles.def"
};

// A variant for per-thread streams has the same parameters. The runtime numbers it differently.
static bool names(size_t line, const char *callback_name) {
  size_t length = strlen(LINES[line].function);
  if (strncmp(callback_name, LINES[line].function, length) != 0) return false;
  const char *suffix = callback_name + length;
  if (strncmp(callback_name, "cuda", 4) == 0 && strncmp(suffix, "_pt", 3) == 0) return true;
  length = strlen(LINES[line].version);
  if (strncmp(suffix, LINES[line].version, length) != 0) return false;
  return !suffix[length] || strncmp(suffix + length, "_pt", 3) == 0;
}

gs_cuda_signature gs_cuda_signature_of(const char *callback_name, bool of_handles) {
  gs_cuda_signature signature = {0};
  for (size_t line = 0; line < sizeof LINES / sizeof *LINES; line++) {
    if ((LINES[line].role >= STREAM) != of_handles || !names(line, callback_name)) continue;
    if (!signature.count++) signature.first = line;
  }
  return signature;
}

static bool on_device(uint32_t type) {
  return type == GS_CU_MEMORYTYPE_DEVICE || type == GS_CU_MEMORYTYPE_ARRAY;
}

// Returns a cudaMemcpyKind, or -1 where unified addresses leave it open.
static int kind_between(uint32_t source, uint32_t target) {
  if (source == GS_CU_MEMORYTYPE_HOST) {
    if (target == GS_CU_MEMORYTYPE_HOST) return GS_cudaMemcpyHostToHost;
    return on_device(target) ? GS_cudaMemcpyHostToDevice : -1;
  }
  if (!on_device(source)) return -1;
  if (target == GS_CU_MEMORYTYPE_HOST) return GS_cudaMemcpyDeviceToHost;
  return on_device(target) ? GS_cudaMemcpyDeviceToDevice : -1;
}

static void multiply(gs_cuda_arguments *arguments, uint64_t factor) {
  uint64_t so_far = arguments->sized ? arguments->bytes : 1;
  if (__builtin_mul_overflow(so_far, factor, &arguments->bytes)) arguments->bytes = UINT64_MAX;
  arguments->sized = true;
}

static uint64_t sum_of(const size_t *sizes, uint64_t count) {
  uint64_t sum = 0;
  while (count--) sum += *sizes++;
  return sum;
}

// Where an array takes part, the extent is in its elements, whose size is not known here.
static uint64_t volume_of(const cuda_box_copy *boxes, uint64_t count) {
  uint64_t sum = 0;
  for (const cuda_box_copy *box = boxes; box < boxes + count; box++) {
    if (box->src.type != GS_CU_MEMCPY_OPERAND_TYPE_POINTER || box->dst.type != box->src.type) {
      return 0;
    }
    sum += box->extent.width * box->extent.height * box->extent.depth;
  }
  return sum;
}

// An array that is mapped later lies in memory from cuMemCreate, which is counted there. The driver
// makes no more levels than it takes to halve the longest side down to 1.
static uint64_t bytes_of_levels(const gs_3d_array *array, uint64_t levels) {
  if (!array || array->Flags & (GS_CUDA_ARRAY3D_SPARSE | GS_CUDA_ARRAY3D_DEFERRED_MAPPING))
    return 0;
  unsigned most = 64 - __builtin_clzll(array->Width | array->Height | array->Depth | 1);
  return gs_bytes_of_3d_array(array, levels < most ? (unsigned)levels : most);
}

// Except for SIZES, 0 means that the size is not known. `number` is that of the levels or the
// copies.
static uint64_t size_behind(role is, const void *pointer, uint64_t number) {
  return is == ARRAY      ? gs_bytes_of_array(pointer)
         : is == ARRAY_3D ? bytes_of_levels(pointer, number)
         : is == SIZES    ? sum_of(pointer, number)
                          : volume_of(pointer, number);
}

__attribute__((noinline)) static gs_cuda_arguments read_arguments(gs_cuda_signature signature,
                                                                  const void *parameters,
                                                                  bool succeeded) {
  gs_cuda_arguments arguments = {0};
  int kind = -1;
  uint32_t source = 0;
  uint64_t number = 1;
  for (size_t line = signature.first; parameters && signature.count--; line++) {
    if (LINES[line].indirect && !succeeded) break;
    const char *base = LINES[line].indirect ? *(const char *const *)parameters : parameters;
    const void *value = base + LINES[line].offset;
    switch (LINES[line].role) {
      case SIZE:
        multiply(&arguments, *(const uint64_t *)value);
        break;
      case SHORTS:
      case INTS:
        multiply(&arguments, *(const uint64_t *)value);
        multiply(&arguments, LINES[line].role == INTS ? 4 : 2);
        break;
      case PITCH:
        if (!succeeded) return arguments;
        multiply(&arguments, **(const uint64_t *const *)value);
        break;
      case ADDRESS:
        arguments.address = *(const uint64_t *)value;
        break;
      case NEW_ADDRESS:
        if (succeeded) arguments.address = **(const uint64_t *const *)value;
        break;
      case KIND:
        kind = *(const int *)value;
        break;
      case SOURCE:
        source = *(const uint32_t *)value;
        break;
      case TARGET:
        kind = kind_between(source, *(const uint32_t *)value);
        break;
      case LEVELS:
        number = *(const uint32_t *)value;
        break;
      case COUNT:
        number = *(const uint64_t *)value;
        break;
      case ARRAY:
      case ARRAY_3D:
      case SIZES:
      case BOXES:
        if (!succeeded) return arguments;
        arguments.bytes = size_behind(LINES[line].role, *(const void *const *)value, number);
        arguments.sized = arguments.bytes || LINES[line].role == SIZES;
        break;
      default:
        break;
    }
  }
  arguments.sized &= arguments.bytes <= GS_MAX_VALUE;
  arguments.host_only = kind == GS_cudaMemcpyHostToHost;
  if (kind == GS_cudaMemcpyHostToDevice) arguments.direction = GS_HOST_TO_DEVICE;
  if (kind == GS_cudaMemcpyDeviceToHost) arguments.direction = GS_DEVICE_TO_HOST;
  if (kind == GS_cudaMemcpyDeviceToDevice) arguments.direction = GS_DEVICE_TO_DEVICE;
  return arguments;
}

// A launch has none.
gs_cuda_arguments gs_cuda_read_arguments(gs_cuda_signature signature, const void *parameters,
                                         bool succeeded) {
  return signature.count ? read_arguments(signature, parameters, succeeded)
                         : (gs_cuda_arguments){0};
}

// A launch's configuration is read before the call. The driver could not check that pointer either.
gs_cuda_handles gs_cuda_read_handles(gs_cuda_signature signature, const void *parameters,
                                     bool succeeded) {
  gs_cuda_handles handles = {0};
  for (size_t line = signature.first; parameters && signature.count--; line++) {
    const char *base = LINES[line].indirect ? *(const char *const *)parameters : parameters;
    if (!base) break;
    role is = LINES[line].role;
    if (is == FLAGS) {
      handles.flags = *(const unsigned *)(base + LINES[line].offset);
      continue;
    }
    const void *value = *(const void *const *)(base + LINES[line].offset);
    if (is == STREAM) {
      handles.has_stream = true;
      handles.stream = value;
    } else if (is == EVENT) {
      handles.event = value;
    } else if (is == CONTEXT) {
      handles.context = value;
    } else if (is == DESTROYED) {
      handles.destroyed = value;
    } else if (succeeded) {
      handles.made = *(const void *const *)value;
      handles.type = is == NEW_STREAM ? GS_STREAM : is == NEW_EVENT ? GS_EVENT : GS_PROGRAM;
    }
  }
  return handles;
}
