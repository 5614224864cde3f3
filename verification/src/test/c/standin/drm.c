// Enough of the render node for libdrm's amdgpu_device_initialize, and for mapping virtual memory.
#include <amdgpu_drm.h>
#include <errno.h>
#include <string.h>

#include "standin.h"

// The caller asks once for the lengths, and again for the texts.
static void answer_with(const char *text, char *buffer, __kernel_size_t *length) {
  *length = strlen(text);
  if (buffer) memcpy(buffer, text, *length);
}

static int get_version(struct drm_version *version) {
  version->version_major = 3;
  version->version_minor = 49;
  answer_with("amdgpu", version->name, &version->name_len);
  answer_with("0", version->date, &version->date_len);
  answer_with("stand-in", version->desc, &version->desc_len);
  return 0;
}

static int get_info(struct drm_amdgpu_info *request) {
  const struct drm_amdgpu_info_device device = {
      .device_id = 0x687f,
      .pci_rev = 0xc1,
      .family = AMDGPU_FAMILY_AI,
      .gpu_counter_freq = 1000000 / NS_PER_TICK,  // kHz
      .virtual_address_offset = 1 << 21,
      .virtual_address_max = UINT64_C(1) << 47,
      .virtual_address_alignment = 4096,
  };
  void *answer = (void *)request->return_pointer;
  size_t room = request->return_size;
  memset(answer, 0, room);
  if (request->query == AMDGPU_INFO_ACCEL_WORKING) *(uint32_t *)answer = 1;
  if (request->query == AMDGPU_INFO_DEV_INFO) {
    memcpy(answer, &device, room < sizeof device ? room : sizeof device);
  }
  return 0;
}

static int find_in_file(union drm_amdgpu_gem_mmap *request) {
  request->out.addr_ptr = request->in.handle * UINT64_C(4096);
  return 0;
}

int drm_ioctl(unsigned request, void *argument) {
  if (request == DRM_IOCTL_VERSION) return get_version(argument);
  if (request == DRM_IOCTL_AMDGPU_INFO) return get_info(argument);
  if (request == DRM_IOCTL_PRIME_FD_TO_HANDLE) return import_memory(argument);
  if (request == DRM_IOCTL_AMDGPU_GEM_MMAP) return find_in_file(argument);
  if (request == DRM_IOCTL_GEM_CLOSE) return 0;
  if (request != DRM_IOCTL_GET_CLIENT) return -EINVAL;
  ((struct drm_client *)argument)->auth = 1;
  return 0;
}
