// Wraps the driver's own functions, which every CUDA program ends in. A wrapper presents its call
// as CUPTI would, so the two share all that follows. While CUPTI is in use, it only passes the call
// on.
#ifndef GPUSPAN_CUDA_WRAPPERS_H
#define GPUSPAN_CUDA_WRAPPERS_H

#include "interpose/backend.h"

extern const gs_provider gs_cuda_provider;

#endif
