// Collects CUPTI's records of kernels, copies and memsets, in a fixed set of buffers.
#ifndef GPUSPAN_CUDA_ACTIVITY_H
#define GPUSPAN_CUDA_ACTIVITY_H

#include <stdbool.h>
#include <stdint.h>

// Returns CUPTI's result. After a failure nothing is left enabled.
uint32_t gs_cuda_start_activity(void);

// Writes the work that has finished, on the drain thread, without waiting for the device.
void gs_cuda_collect_activity(bool last);

#endif
