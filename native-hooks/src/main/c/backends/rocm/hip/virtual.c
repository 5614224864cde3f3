#include "backends/rocm/hip/virtual.h"

#include "calls/trace.h"
#include "device/objects.h"

int (*gs_real_hsa_amd_vmem_handle_create)(gs_hsa_handle, size_t, int, uint64_t, gs_hsa_handle *);
int (*gs_real_hsa_amd_vmem_handle_release)(gs_hsa_handle);

static _Thread_local gs_hsa_handle last_created;

void gs_hip_will_create_memory(void) { last_created = 0; }

const void *gs_hip_created_memory(const void *hip_handle) {
  return last_created ? (const void *)(uintptr_t)last_created : hip_handle;
}

int gs_hip_create_handle(gs_hsa_handle pool, size_t bytes, int type, uint64_t flags,
                         gs_hsa_handle *out) {
  int status = gs_real_hsa_amd_vmem_handle_create(pool, bytes, type, flags, out);
  if (!status) last_created = *out;
  return status;
}

int gs_hip_release_handle(gs_hsa_handle handle) {
  const void *key = (const void *)(uintptr_t)handle;
  gs_object freed = gs_take_object(key);
  int status = gs_real_hsa_amd_vmem_handle_release(handle);
  // hipMemRelease says what it has freed. hipMemUnmap has a size of its own.
  gs_call *outer = gs_current_call();
  if (status || (outer && outer->record.operation == GS_FREE)) {
    gs_end_free(outer ? &outer->record : NULL, key, freed, !status);
  } else {
    gs_object_gone(freed);
  }
  return status;
}
