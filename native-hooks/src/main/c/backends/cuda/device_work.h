// Turns one of CUPTI's activity records into a device record beneath the call that enqueued it.
#ifndef GPUSPAN_CUDA_DEVICE_WORK_H
#define GPUSPAN_CUDA_DEVICE_WORK_H

#include <stdbool.h>

#include "backends/cuda/abi.h"
#include "record/fields.h"

extern gs_field GS_CUDA_REGISTERS, GS_CUDA_TIMED_BY;

// For the drain thread. Returns false if the record has no times, or is of another kind.
bool gs_cuda_write_device_work(const cupti_record *record, uint64_t now);

// Counts the record as lost, and lets its call stop waiting. For any thread.
void gs_cuda_drop_device_work(const cupti_record *record);

#endif
