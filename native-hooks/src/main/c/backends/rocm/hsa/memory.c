#include "backends/rocm/hsa/memory.h"

#include "backends/driver/threads.h"
#include "backends/rocm/hsa/agents.h"
#include "backends/rocm/hsa/calls.h"
#include "flight/devices.h"

void gs_hsa_allocated(gs_record *record, uint16_t device, const void *address, uint64_t bytes) {
  uint16_t owner = gs_count_object(record->api, GS_MEMORY, record->name, device, bytes);
  gs_file_object(address, (gs_object){.bytes = bytes, .owner = owner});
}

// Returns 0 unless the application itself is allocating, and on a GPU.
static uint16_t counting_device(gs_hsa_handle pool) {
  if (gs_current_call() || gs_this_thread_owner() != GS_APPLICATION_THREAD) return 0;
  const gs_hsa_agent *gpu = gs_hsa_gpu_of_pool(pool);
  uint16_t device = gpu ? gs_device_for(GS_HSA, gpu->handle, GS_NO_INDEX) : 0;
  if (gpu) gs_hsa_describe(gpu, device);
  return device;
}

#define DEFINE_ALLOCATION(name, parameters, arguments)                          \
  int gs_traced_##name parameters {                                             \
    uint16_t device = counting_device(pool);                                    \
    gs_call call;                                                               \
    GS_HSA_BEGIN(&call, name);                                                  \
    int status = gs_rocr.name arguments;                                        \
    gs_put(&call.record, &GS_MEMORY_BYTES, (int64_t)bytes);                     \
    if (!status) gs_put(&call.record, &GS_MEMORY_ADDRESS, (intptr_t)*out);      \
    if (!status && device) gs_hsa_allocated(&call.record, device, *out, bytes); \
    return gs_hsa_end(&call, status);                                           \
  }
DEFINE_ALLOCATION(hsa_memory_allocate, (gs_hsa_handle pool, size_t bytes, void **out),
                  (pool, bytes, out))
DEFINE_ALLOCATION(hsa_amd_memory_pool_allocate,
                  (gs_hsa_handle pool, size_t bytes, uint32_t flags, void **out),
                  (pool, bytes, flags, out))

#define DEFINE_FREE(name)                                        \
  int gs_traced_##name(void *address) {                          \
    gs_call call;                                                \
    GS_HSA_BEGIN(&call, name);                                   \
    gs_put(&call.record, &GS_MEMORY_ADDRESS, (intptr_t)address); \
    gs_object freed = gs_take_object(address);                   \
    int status = gs_rocr.name(address);                          \
    gs_end_free(&call.record, address, freed, !status);          \
    return gs_hsa_end(&call, status);                            \
  }
DEFINE_FREE(hsa_memory_free)
DEFINE_FREE(hsa_amd_memory_pool_free)

void gs_hsa_pinned(gs_record *record, const void *address) {
  gs_put(record, &GS_MEMORY_PINNED, true);
  gs_runtime_thread *thread = gs_this_runtime_thread();
  if (!thread) return;
  thread->pins[thread->pin_count++ % GS_REMEMBERED_PINS] =
      (struct gs_pin){address, gs_current_origin(GS_OTHER)};
}

// The origin for which this thread pinned the address, the oldest first; or 0.
static gs_shared_origin take_pin(const void *address) {
  gs_runtime_thread *thread = gs_this_runtime_thread();
  for (unsigned i = 0; thread && i < GS_REMEMBERED_PINS; i++) {
    struct gs_pin *pin = &thread->pins[(thread->pin_count + i) % GS_REMEMBERED_PINS];
    if (pin->address != address) continue;
    pin->address = NULL;
    return pin->origin;
  }
  return 0;
}

int gs_traced_hsa_amd_memory_unlock(void *address) {
  gs_shared_origin before = gs_adopt(take_pin(address));
  gs_call call;
  GS_HSA_BEGIN(&call, hsa_amd_memory_unlock);
  gs_adopt(before);
  return gs_hsa_end(&call, gs_rocr.hsa_amd_memory_unlock(address));
}
