#include "backends/rocm/hip/devices.h"

#include <errno.h>
#include <pthread.h>

#include "backends/rocm/hsa/agents.h"

static gs_device_identity devices[GS_MAX_DEVICES];
static int device_count;
static _Thread_local int chosen;

void gs_hip_device_chosen(int index) { chosen = index; }

static uint16_t device_at(int index) { return gs_device_for(GS_HIP, (uint64_t)index, index); }

gs_stream_place gs_hip_place(bool per_thread) {
  uint16_t device = device_at(chosen);
  return (gs_stream_place){GS_HIP, (const void *)((uintptr_t)device << 8), device, per_thread};
}

static gs_device_identity identify(const gs_hip_device_queries *ask, int index) {
  gs_device_identity device = {.index = index};
  char name[256] = "", pci_id[32] = "", digits[16] = "";
  if (ask->name && !ask->name(name, sizeof name - 1, index)) {
    device.name = gs_name_text(gs_intern_constant(name));
  }
  if (ask->uuid && !ask->uuid(digits, index)) device.uuid = gs_name_text(gs_hsa_uuid(digits));
  device.has_pci_id = ask->pci_id && !ask->pci_id(pci_id, sizeof pci_id - 1, index) &&
                      gs_parse_pci_id(pci_id, &device);
  return device;
}

void gs_hip_find_devices(gs_hip_device_queries ask) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static atomic_bool found;
  if (found) return;
  pthread_mutex_lock(&lock);
  int count, saved_errno = errno;
  if (!found && ask.count && !ask.count(&count)) {
    device_count = count < GS_MAX_DEVICES ? count : GS_MAX_DEVICES;
    for (int i = 0; i < device_count; i++) devices[i] = identify(&ask, i);
    gs_hsa_agree_with_hip(devices, device_count);
  }
  errno = saved_errno;
  found = true;
  pthread_mutex_unlock(&lock);
}

static void describe(int index) {
  static atomic_bool described[GS_MAX_DEVICES];
  if (index < 0 || index >= device_count) return;
  if (described[index] || atomic_exchange(&described[index], true)) return;
  gs_describe_device(device_at(index), &devices[index]);
}

void gs_hip_describe_device(void) { describe(chosen); }

uint16_t gs_hip_described_device(int index) {
  describe(index);
  return device_at(index);
}
