// Shared virtual memory. Only its address tells it from the host's, so the allocations are listed.
#ifndef GPUSPAN_OPENCL_SVM_H
#define GPUSPAN_OPENCL_SVM_H

#include "backends/opencl/runtime.h"

// The size of the allocation that holds this address, or 0 for the host's memory.
size_t gs_cl_svm_size(const void *address);

// The direction of a copy, taking SVM to be the device's; 0 when neither side is SVM.
gs_name gs_cl_svm_direction(const void *from, const void *to);

#endif
