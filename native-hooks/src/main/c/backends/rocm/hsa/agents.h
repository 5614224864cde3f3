// The CPUs and GPUs that ROCr found.
#ifndef GPUSPAN_ROCM_HSA_AGENTS_H
#define GPUSPAN_ROCM_HSA_AGENTS_H

#include "backends/rocm/hsa/abi.h"
#include "device/identity.h"
#include "record/record.h"

typedef struct {
  gs_hsa_handle handle;
  bool is_gpu;
  gs_name name, isa, uuid;
  uint32_t compute_units, pci_domain, pci_location;
  bool has_pci_id;
  atomic_int index;  // HIP's number of it, or GS_NO_INDEX
  _Atomic gs_name identity;
} gs_hsa_agent;

// Runs once for each start of the runtime, before any of the rest.
void gs_hsa_find_agents(void);

// NULL for anything but a known CPU or GPU.
const gs_hsa_agent *gs_hsa_agent_of(gs_hsa_handle handle);

// The GPU that a memory pool or region belongs to, or NULL.
const gs_hsa_agent *gs_hsa_gpu_of_pool(gs_hsa_handle pool);

// Takes all of HIP's devices. Gives each GPU the index that it has there, and each of the devices
// the rest of its GPU's description, so that a GPU looks the same from both.
void gs_hsa_agree_with_hip(gs_device_identity *devices, int count);

// For a device of AMD's OpenCL, which tells no UUID and may not tell the PCI domain. Adds both, if
// just one GPU is at its address.
void gs_hsa_complete_identity(gs_device_identity *device);

// Returns the UUID that has these digits, or 0 for the "XX" of a GPU that has none.
gs_name gs_hsa_uuid(const char digits[16]);

gs_name gs_hsa_describe(const gs_hsa_agent *gpu, uint16_t device);

// Adds what only ROCr knows of a GPU.
void gs_hsa_put_device(gs_record *record, const gs_hsa_agent *gpu);

#endif
