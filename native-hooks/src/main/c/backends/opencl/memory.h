// Buffers, images and pipes: their allocation, and the count of live memory.
#ifndef GPUSPAN_OPENCL_MEMORY_H
#define GPUSPAN_OPENCL_MEMORY_H

#include "backends/opencl/runtime.h"

// The object's size, or 0 if the runtime does not tell.
size_t gs_cl_memory_size(cl_mem memory);

#endif
