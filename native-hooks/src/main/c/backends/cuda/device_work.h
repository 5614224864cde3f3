// Turns one of CUPTI's activity records into a device record beneath the call that enqueued it.
#ifndef GPUSPAN_CUDA_DEVICE_WORK_H
#define GPUSPAN_CUDA_DEVICE_WORK_H

#include "backends/cuda/abi.h"

// For the drain thread. Records of other kinds are passed over.
void gs_cuda_write_device_work(const cupti_record *record, uint64_t now);

#endif
