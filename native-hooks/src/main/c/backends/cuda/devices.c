#include "backends/cuda/devices.h"

#include <string.h>

#include "backends/cuda/libraries.h"
#include "device/identity.h"
#include "record/record.h"

enum { MAX_DEVICES = 64 };

static _Atomic uint64_t met;

// The context is the current one. Inside CUPTI's callback the driver must not be called.
static bool find_index(void *context, uint32_t *index) {
  if (!gs_cuda_uses_cupti()) {
    return gs_nvidia.cuCtxGetDevice && !gs_nvidia.cuCtxGetDevice((int *)index);
  }
  return gs_nvidia.cuptiGetDeviceId && !gs_nvidia.cuptiGetDeviceId(context, index);
}

uint16_t gs_cuda_device_of(const cupti_call *call) {
  static _Thread_local struct {
    void *context;
    uint32_t uid;
    uint16_t device;
  } last;
  if (call->context == last.context && call->contextUid == last.uid) return last.device;
  uint32_t index;
  if (!call->context || !find_index(call->context, &index) || index >= MAX_DEVICES) return 0;
  last.context = call->context;
  last.uid = call->contextUid;
  last.device = gs_device_for(GS_CUDA, index, (int)index);
  met |= UINT64_C(1) << index;
  return last.device;
}

bool gs_cuda_has_met_a_device(void) { return met; }

// As `nvidia-smi -L` prints it. The function's first version knows only whole GPUs, so an instance
// of a partitioned one (MIG) shows in that the two differ, and in its name.
static const char *uuid_of(int device, const char *name, char text[GS_UUID_TEXT_BYTES]) {
  cuda_uuid own, whole;
  if (!gs_nvidia.cuDeviceGetUuid_v2 || gs_nvidia.cuDeviceGetUuid_v2(&own, device)) return NULL;
  bool differs = gs_nvidia.cuDeviceGetUuid && !gs_nvidia.cuDeviceGetUuid(&whole, device) &&
                 memcmp(&own, &whole, sizeof own) != 0;
  return gs_format_uuid(text, differs || strstr(name, " MIG ") ? "MIG-" : "GPU-", own.bytes);
}

static bool find_pci_id(int device, gs_device_identity *identity) {
  char text[32] = "";
  return gs_nvidia.cuDeviceGetPCIBusId &&
         !gs_nvidia.cuDeviceGetPCIBusId(text, sizeof text - 1, device) &&
         gs_parse_pci_id(text, identity);
}

// The application has initialised the driver by the time that it has a context, or work to report.
static gs_name describe(int device) {
  char name[256] = "", uuid[GS_UUID_TEXT_BYTES];
  if (!gs_nvidia.cuDeviceGetName || gs_nvidia.cuDeviceGetName(name, sizeof name - 1, device))
    *name = 0;
  gs_device_identity identity = {
      .name = name, .index = device, .uuid = uuid_of(device, name, uuid)};
  identity.has_pci_id = find_pci_id(device, &identity);
  return gs_describe_device(gs_device_for(GS_CUDA, (uint64_t)device, device), &identity);
}

gs_name gs_cuda_device_identity(uint32_t index) {
  static _Atomic gs_name identities[MAX_DEVICES];
  static atomic_bool asked[MAX_DEVICES];
  if (index >= MAX_DEVICES) return 0;
  if (!asked[index]) identities[index] = describe((int)index);
  asked[index] = true;
  return identities[index];
}

void gs_cuda_describe_devices(void) {
  for (uint64_t left = met; left; left &= left - 1) gs_cuda_device_identity(__builtin_ctzll(left));
}
