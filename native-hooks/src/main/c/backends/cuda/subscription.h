// Subscribes to CUPTI, beside other tools where it and the driver allow that.
#ifndef GPUSPAN_CUDA_SUBSCRIPTION_H
#define GPUSPAN_CUDA_SUBSCRIPTION_H

#include <stdbool.h>

#include "backends/cuda/abi.h"

// Returns CUPTI's result. Afterwards the activity functions in `gs_nvidia` act for this subscriber.
uint32_t gs_cuda_subscribe(void **subscriber, cupti_callback *callback);

// Whether another tool had subscribed before that.
bool gs_cuda_has_joined_another_tool(void);

#endif
