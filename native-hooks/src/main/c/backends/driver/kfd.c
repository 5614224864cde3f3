#include "backends/driver/kfd.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

#include "backends/driver/kfd_abi.h"
#include "backends/driver/numbers.h"
#include "record/fields.h"
#include "tables/handle_map.h"

static gs_field FLAGS = {.attribute = "gpu.driver.flags", .type = GS_STRING};
static gs_field GPU_ID = {.attribute = "gpu.driver.gpu_id", .type = GS_INTEGER};

// Mapping and freeing name memory only by its handle.
static gs_handle_map sizes;

// The argument as a `type`, or NULL if this is another ioctl or too short to be one.
#define ARGUMENT_OF(number, type)                                                              \
  (_IOC_NR(request) == (number) && _IOC_SIZE(request) >= sizeof(type) ? (const type *)argument \
                                                                      : NULL)

static gs_name memory_flag_names(uint32_t flags) {
  char text[160], *end = text;
#define APPEND(name, bit) \
  if (flags & 1u << bit) end = stpcpy(end, "|" #name), flags &= ~(1u << bit);
  GS_KFD_MEMORY_FLAGS(APPEND)
  if (flags || end == text) sprintf(end, "|%#x", flags);
  return gs_intern(text + 1);
}

static gs_name queue_type_name(uint32_t type) {
#define NAME_OF(name, value) \
  if (type == value) return GS_NAME(#name);
  GS_KFD_QUEUE_TYPES(NAME_OF)
  return 0;
}

static void put_bytes(gs_record *record, uint64_t bytes) {
  if (bytes) gs_put(record, &GS_MEMORY_BYTES, (int64_t)bytes);
}

static void put_gpu_id(gs_record *record, uint32_t request, const char *argument) {
  uint32_t id = 0;
#define READ_ID(name, structure, offset)                                                 \
  if (_IOC_NR(request) == AMDKFD_IOC_##name && _IOC_SIZE(request) >= offset + sizeof id) \
    memcpy(&id, argument + offset, sizeof id);
  GS_KFD_GPU_IDS(READ_ID)
  if (id) gs_put(record, &GPU_ID, id);
}

static void describe_allocation(gs_record *record, const gs_kfd_allocation *memory, bool made) {
  put_bytes(record, memory->size);
  gs_put(record, &FLAGS, memory_flag_names(memory->flags));
  if (!made) return;
  if (memory->flags & 1u << GS_KFD_USERPTR) gs_put(record, &GS_MEMORY_PINNED, true);
  gs_handle_put(&sizes, (const void *)memory->handle, memory->size);
}

static void describe_mapping(gs_record *record, const gs_kfd_mapping *mapping, bool done) {
  put_bytes(record, gs_handle_get(&sizes, (const void *)mapping->handle));
  const uint32_t *ids = (const uint32_t *)(uintptr_t)mapping->device_ids_array_ptr;
  if (done && mapping->n_devices == 1) gs_put(record, &GPU_ID, ids[0]);
}

uint64_t gs_kfd_before(uint32_t request, const void *argument) {
  const uint64_t *handle = ARGUMENT_OF(AMDKFD_IOC_FREE_MEMORY_OF_GPU, uint64_t);
  return handle ? gs_handle_take(&sizes, (const void *)*handle) : 0;
}

void gs_kfd_describe(gs_record *record, uint32_t request, const void *argument, bool succeeded,
                     uint64_t freed) {
  if (!argument) return;
  const gs_kfd_allocation *memory = ARGUMENT_OF(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU, gs_kfd_allocation);
  const gs_kfd_mapping *mapping = ARGUMENT_OF(AMDKFD_IOC_MAP_MEMORY_TO_GPU, gs_kfd_mapping);
  if (!mapping) mapping = ARGUMENT_OF(AMDKFD_IOC_UNMAP_MEMORY_FROM_GPU, gs_kfd_mapping);
  const gs_kfd_queue *queue = ARGUMENT_OF(AMDKFD_IOC_CREATE_QUEUE, gs_kfd_queue);
  const gs_kfd_range *range = ARGUMENT_OF(AMDKFD_IOC_SVM, gs_kfd_range);

  put_gpu_id(record, request, argument);
  put_bytes(record, freed);
  if (memory) describe_allocation(record, memory, succeeded);
  if (mapping) describe_mapping(record, mapping, succeeded);
  if (queue) gs_put(record, &FLAGS, queue_type_name(queue->queue_type));
  if (range) put_bytes(record, range->size);
}
