// CUDA's devices: their identities, and their numbers in the flight recorder.
#ifndef GPUSPAN_CUDA_DEVICES_H
#define GPUSPAN_CUDA_DEVICES_H

#include <stdbool.h>

#include "backends/cuda/abi.h"
#include "record/names.h"

// For a call in progress. Returns 0 if the call has no context yet.
uint16_t gs_cuda_device_of(const cupti_call *call);

bool gs_cuda_has_met_a_device(void);

// The rest asks the driver, which CUPTI's callback must not.

// The value of GS_DEVICE_IDENTITY for the device with this ordinal.
gs_name gs_cuda_device_identity(uint32_t index);

// Describes the devices that calls have met.
void gs_cuda_describe_devices(void);

#endif
