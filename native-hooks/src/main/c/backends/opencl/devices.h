// The devices: what tells each from its twins, and how its runtime must be asked about events.
#ifndef GPUSPAN_OPENCL_DEVICES_H
#define GPUSPAN_OPENCL_DEVICES_H

#include "backends/opencl/clock.h"
#include "backends/opencl/runtime.h"

typedef struct {
  cl_device_id handle;
  gs_name identity;
  uint16_t number;             // in the flight recorder
  bool awaits_flushes;         // see flushes.h
  bool compiles_late;          // a kernel is compiled between its submission and its start
  _Atomic uint64_t hogged_at;  // when such a device was last seen to run an old command
  gs_cl_clock clock;
} gs_cl_device;

// The handle must be valid or NULL. A sub-device counts as the device that it is part of.
gs_cl_device *gs_cl_device_for(cl_device_id handle);

// The flight recorder's number of a valid context's device if it has just one, or else 0.
uint16_t gs_cl_device_number(cl_context context);

// For an answer of any length, which gets a zero after it. The caller frees it. It may be NULL.
void *gs_cl_ask_device(cl_device_id device, cl_uint what, size_t *bytes);

// Where Linux lists the PCI devices. Only tests change it.
extern const char *gs_cl_pci_folder;

#endif
