// What CUDA's calls do to streams, events and modules. Give these only the application's own calls,
// not those that the runtime makes inside them.
#ifndef GPUSPAN_CUDA_HANDLES_H
#define GPUSPAN_CUDA_HANDLES_H

#include "backends/cuda/abi.h"
#include "backends/cuda/functions.h"
#include "device/work.h"

// `span` is NULL for a chatty call. A command `is_no_work` if it is empty, or captured into a
// graph.
void gs_cuda_before_call(const gs_cuda_function *function, const cupti_call *data, gs_call *span,
                         bool is_no_work);

void gs_cuda_after_call(const gs_cuda_function *function, const cupti_call *data, uint64_t start,
                        uint32_t result);

#endif
