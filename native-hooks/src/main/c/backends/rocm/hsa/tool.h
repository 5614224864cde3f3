// What ROCr calls in a tool library.
#ifndef GPUSPAN_ROCM_HSA_TOOL_H
#define GPUSPAN_ROCM_HSA_TOOL_H

#include "backends/rocm/hsa/abi.h"

// Ends each first hsa_init, with tables whose functions a tool may replace.
#define GS_EXPORT __attribute__((visibility("default")))
GS_EXPORT bool OnLoad(gs_hsa_tables *tables, uint64_t runtime_version, uint64_t failed_count,
                      const char *const *failed_tools);

// Begins the last hsa_shut_down.
GS_EXPORT void OnUnload(void);

// Says, once in the process, why the HSA layer is missing.
void gs_hsa_step_aside(const char *reason);

// For when ROCr is known to have started. Steps aside if it has not called OnLoad.
void gs_hsa_expect_tables(void);

// Whether a runtime's tables lead here now.
bool gs_hsa_is_attached(void);

#endif
