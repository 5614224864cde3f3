#include "backends/rocm/hsa/memory.h"

#include "backends/driver/threads.h"
#include "backends/rocm/hsa/agents.h"
#include "backends/rocm/hsa/calls.h"
#include "tables/address_map.h"

static gs_address_map counted = GS_EMPTY_ADDRESS_MAP;

void gs_hsa_allocated(gs_record *record, const void *address, uint64_t bytes) {
  if (gs_address_put(&counted, (uintptr_t)address, bytes)) {
    gs_memory_changed(record->api, (int64_t)bytes);
  }
}

uint64_t gs_hsa_freeing(const void *address) {
  return gs_address_remove(&counted, (uintptr_t)address);
}

void gs_hsa_freed(gs_record *record, const void *address, uint64_t bytes, bool succeeded) {
  gs_put(record, &GS_MEMORY_ADDRESS, (intptr_t)address);
  if (!bytes) return;
  if (succeeded) {
    gs_put(record, &GS_MEMORY_BYTES, (int64_t)bytes);
    gs_memory_changed(record->api, -(int64_t)bytes);
  } else {
    gs_address_put(&counted, (uintptr_t)address, bytes);
  }
}

static bool is_applications_own(gs_hsa_handle pool) {
  return !gs_current_call() && gs_this_thread_owner() == GS_APPLICATION_THREAD &&
         gs_hsa_is_device_memory(pool);
}

#define DEFINE_ALLOCATION(name, parameters, arguments)                     \
  int gs_traced_##name parameters {                                        \
    bool counts = is_applications_own(pool);                               \
    gs_call call;                                                          \
    GS_HSA_BEGIN(&call, GS_ALLOC, name);                                   \
    int status = gs_rocr.name arguments;                                   \
    gs_put(&call.record, &GS_MEMORY_BYTES, (int64_t)bytes);                \
    if (!status) gs_put(&call.record, &GS_MEMORY_ADDRESS, (intptr_t)*out); \
    if (!status && counts) gs_hsa_allocated(&call.record, *out, bytes);    \
    return gs_hsa_end(&call, status);                                      \
  }
DEFINE_ALLOCATION(hsa_memory_allocate, (gs_hsa_handle pool, size_t bytes, void **out),
                  (pool, bytes, out))
DEFINE_ALLOCATION(hsa_amd_memory_pool_allocate,
                  (gs_hsa_handle pool, size_t bytes, uint32_t flags, void **out),
                  (pool, bytes, flags, out))

#define DEFINE_FREE(name)                                \
  int gs_traced_##name(void *address) {                  \
    gs_call call;                                        \
    GS_HSA_BEGIN(&call, GS_FREE, name);                  \
    uint64_t bytes = gs_hsa_freeing(address);            \
    int status = gs_rocr.name(address);                  \
    gs_hsa_freed(&call.record, address, bytes, !status); \
    return gs_hsa_end(&call, status);                    \
  }
DEFINE_FREE(hsa_memory_free)
DEFINE_FREE(hsa_amd_memory_pool_free)
