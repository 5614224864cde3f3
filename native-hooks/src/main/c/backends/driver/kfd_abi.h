// The parts of Linux's kfd_ioctl.h that are decoded. The kernel only ever appends to these
// structures, and they are only read. driver_abi.cpp holds them to the real header.
#ifndef GPUSPAN_DRIVER_KFD_ABI_H
#define GPUSPAN_DRIVER_KFD_ABI_H

#include <stdint.h>

typedef struct {
  uint64_t va_addr, size, handle, mmap_offset;
  uint32_t gpu_id, flags;
} gs_kfd_allocation;

typedef struct {
  uint64_t handle, device_ids_array_ptr;
  uint32_t n_devices;
} gs_kfd_mapping;

typedef struct {
  uint64_t ring_base_address, write_pointer_address, read_pointer_address, doorbell_offset;
  uint32_t ring_size, gpu_id, queue_type;
} gs_kfd_queue;

typedef struct {
  uint64_t start_addr, size;
} gs_kfd_range;

// (ioctl, its structure, the offset of gpu_id in that)
#define GS_KFD_GPU_IDS(X)                              \
  X(CREATE_QUEUE, create_queue, 36)                    \
  X(SET_MEMORY_POLICY, set_memory_policy, 16)          \
  X(GET_CLOCK_COUNTERS, get_clock_counters, 32)        \
  X(SET_SCRATCH_BACKING_VA, set_scratch_backing_va, 8) \
  X(SET_TRAP_HANDLER, set_trap_handler, 16)            \
  X(ACQUIRE_VM, acquire_vm, 4)                         \
  X(ALLOC_MEMORY_OF_GPU, alloc_memory_of_gpu, 32)      \
  X(AVAILABLE_MEMORY, get_available_memory, 8)

// (KFD_IOC_ALLOC_MEM_FLAGS_..., its bit)
// clang-format off
#define GS_KFD_MEMORY_FLAGS(X) \
  X(VRAM, 0) X(GTT, 1) X(USERPTR, 2) X(DOORBELL, 3) X(MMIO_REMAP, 4) X(WRITABLE, 31) \
  X(EXECUTABLE, 30) X(PUBLIC, 29) X(NO_SUBSTITUTE, 28) X(AQL_QUEUE_MEM, 27) X(COHERENT, 26) \
  X(UNCACHED, 25)
// clang-format on

// (KFD_IOC_QUEUE_TYPE_..., its value)
#define GS_KFD_QUEUE_TYPES(X) X(COMPUTE, 0) X(SDMA, 1) X(COMPUTE_AQL, 2) X(SDMA_XGMI, 3)

#define GS_KFD_CONSTANT(name, value) GS_KFD_##name = value,
enum { GS_KFD_MEMORY_FLAGS(GS_KFD_CONSTANT) };

#endif
