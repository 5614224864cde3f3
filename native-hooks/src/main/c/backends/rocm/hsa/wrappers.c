// The wrappers that functions.def describes in full.
#include "backends/rocm/hsa/calls.h"
#include "backends/rocm/hsa/memory.h"

#define COPIES(bytes) gs_put(record, &GS_COPY_BYTES, (int64_t)(bytes))
#define COVERS(bytes) gs_put(record, &GS_MEMORY_BYTES, (int64_t)(bytes))
#define PINS(address, bytes) \
  COVERS(bytes);             \
  if (!status) gs_hsa_pinned(record, address)

#define HSA_USED(...)
#define HSA_REPLACED(...)
#define HSA_TRACED(table, slot, name, parameters, arguments, description) \
  int gs_traced_##name parameters {                                       \
    gs_call call;                                                         \
    __attribute__((unused)) gs_record *record = &call.record;             \
    GS_HSA_BEGIN(&call, name);                                            \
    int status = gs_rocr.name arguments;                                  \
    description;                                                          \
    return gs_hsa_end(&call, status);                                     \
  }
#include "backends/rocm/hsa/functions.def"
