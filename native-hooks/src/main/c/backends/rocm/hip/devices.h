// HIP's devices, and the one that each thread has chosen, which is followed without asking HIP.
#ifndef GPUSPAN_ROCM_HIP_DEVICES_H
#define GPUSPAN_ROCM_HIP_DEVICES_H

#include "backends/streams.h"

void gs_hip_device_chosen(int index);

gs_stream_place gs_hip_place(bool per_thread);

// HIP's own functions. Any may be NULL.
typedef struct {
  int (*count)(int *count);
  int (*name)(char *text, int length, int index);
  int (*pci_id)(char *text, int length, int index);
  int (*uuid)(char digits[16], int index);
} gs_hip_device_queries;

// Asks HIP what its devices are, once. Call it only after a call that has succeeded, so that the
// thread's last error stays as the application left it.
void gs_hip_find_devices(gs_hip_device_queries queries);

// Describes the thread's device, once, after the devices have been found.
void gs_hip_describe_device(void);

// The same for any of them. Returns the device to count its memory on.
uint16_t gs_hip_described_device(int index);

#endif
