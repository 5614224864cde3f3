// The ioctls of /dev/kfd. They are matched by number, because arguments grow between releases.
#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "standin.h"

// Newer than Debian 12's header.
#ifndef AMDKFD_IOC_RUNTIME_ENABLE
#define AMDKFD_IOC_RUNTIME_ENABLE AMDKFD_IO(0x25)
#endif
#ifndef AMDKFD_IOC_EXPORT_DMABUF
#define AMDKFD_IOC_EXPORT_DMABUF AMDKFD_IO(0x24)
#endif

static int succeed(void *request) {
  (void)request;
  return 0;
}

static int refuse(void *request) {
  (void)request;
  return -EINVAL;
}

// The driver of Linux 6.1, or the first that ROCr offers virtual memory on.
static int get_version(struct kfd_ioctl_get_version_args *request) {
  request->major_version = 1;
  request->minor_version = has_virtual_memory ? 15 : 11;
  return 0;
}

static int set_xnack_mode(struct kfd_ioctl_set_xnack_mode_args *request) {
  if (request->xnack_enabled > 0) return -EPERM;
  request->xnack_enabled = 0;
  return 0;
}

static int get_available_memory(struct kfd_ioctl_get_available_memory_args *request) {
  request->available = UINT64_C(8) << 30;
  return 0;
}

// One reading serves two clocks, or translated times would jitter.
static int get_clock_counters(struct kfd_ioctl_get_clock_counters_args *request) {
  request->system_clock_counter = now_ns(CLOCK_BOOTTIME);
  request->system_clock_freq = 1000000000;
  request->gpu_clock_counter = gpu_ticks_at(request->system_clock_counter);
  request->cpu_clock_counter = now_ns(CLOCK_MONOTONIC_RAW);
  return 0;
}

static int get_apertures(struct kfd_ioctl_get_process_apertures_new_args *request) {
  const uint64_t lds = UINT64_C(1) << 48, scratch = UINT64_C(2) << 48;
  struct kfd_process_device_apertures *all = (void *)request->kfd_process_device_apertures_ptr;
  for (int gpu = 0; gpu < gpu_count && gpu < (int)request->num_of_nodes; gpu++) {
    all[gpu] = (struct kfd_process_device_apertures){
        .gpu_id = FIRST_GPU_ID + gpu,
        .lds_base = lds,
        .lds_limit = lds + UINT32_MAX,
        .scratch_base = scratch,
        .scratch_limit = scratch + UINT32_MAX,
        .gpuvm_base = 0x4000,
        .gpuvm_limit = (UINT64_C(1) << 47) - 1,
    };
  }
  request->num_of_nodes = gpu_count;
  return 0;
}

static int unmap_memory(struct kfd_ioctl_unmap_memory_from_gpu_args *request) {
  request->n_success = request->n_devices;
  return 0;
}

static int signal_event(struct kfd_ioctl_set_event_args *request) {
  return set_event(request->event_id);
}

#define IOCTLS(X)                             \
  X(GET_VERSION, get_version)                 \
  X(GET_CLOCK_COUNTERS, get_clock_counters)   \
  X(GET_PROCESS_APERTURES_NEW, get_apertures) \
  X(GET_TILE_CONFIG, succeed)                 \
  X(ACQUIRE_VM, succeed)                      \
  X(RUNTIME_ENABLE, succeed)                  \
  X(SET_MEMORY_POLICY, succeed)               \
  X(SET_SCRATCH_BACKING_VA, succeed)          \
  X(SET_TRAP_HANDLER, succeed)                \
  X(SET_CU_MASK, succeed)                     \
  X(SET_XNACK_MODE, set_xnack_mode)           \
  X(SVM, refuse)                              \
  X(AVAILABLE_MEMORY, get_available_memory)   \
  X(ALLOC_MEMORY_OF_GPU, allocate_memory)     \
  X(FREE_MEMORY_OF_GPU, free_memory)          \
  X(MAP_MEMORY_TO_GPU, map_memory)            \
  X(UNMAP_MEMORY_FROM_GPU, unmap_memory)      \
  X(EXPORT_DMABUF, export_memory)             \
  X(CREATE_EVENT, create_event)               \
  X(DESTROY_EVENT, destroy_event)             \
  X(SET_EVENT, signal_event)                  \
  X(RESET_EVENT, reset_event)                 \
  X(WAIT_EVENTS, wait_for_events)             \
  X(CREATE_QUEUE, create_queue)               \
  X(UPDATE_QUEUE, update_queue)               \
  X(DESTROY_QUEUE, destroy_queue)

int kfd_ioctl(unsigned number, void *argument) {
#define ANSWER(name, handler)                              \
  if (number == _IOC_NR(AMDKFD_IOC_##name)) {              \
    log_line("ioctl %d AMDKFD_IOC_" #name "\n", gettid()); \
    return handler(argument);                              \
  }
  IOCTLS(ANSWER)
  log_line("ioctl %d AMDKFD_IOC_0x%02x\n", gettid(), number);
  return -EINVAL;
}
