// A stand-in for AMD's kernel driver, so that the unmodified ROCm libraries run without a GPU. It
// is loaded with LD_PRELOAD, and plays one Vega 10, or two identical ones.
//
// It models topology, memory, events, AQL queues, SDMA copies of real data, and timestamps on a
// clock of its own. It runs no kernels, so whatever HIP does with one (hipMemset, copies within the
// device, small copies) moves nothing. Nor has it doorbells, scratch, SVM or faults.
//
//   KFD_STANDIN_TOPOLOGY    the folder that topology.sh made
//   KFD_STANDIN_KERNEL_US   how long every kernel takes; 200
//   KFD_STANDIN_LOG         a file that gets a line for each request:
//                             ioctl THREAD NAME       dispatch QUEUE GRID_X GPU   copy BYTES
//                             allocate BYTES, free BYTES (of device memory)
//   KFD_STANDIN_VIRTUAL     if set, the driver is new enough for virtual memory. That can be
//   mapped,
//                           but holds no data
//   KFD_STANDIN_DENY        a device node that cannot be opened, for want of permission
#ifndef STANDIN_H
#define STANDIN_H

#include <linux/kfd_ioctl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define LOAD(address) __atomic_load_n(address, __ATOMIC_ACQUIRE)
#define STORE(address, value) __atomic_store_n(address, value, __ATOMIC_RELEASE)

enum { FIRST_GPU_ID = 4660, NS_PER_TICK = 10 };

// Functions that stand for an ioctl return 0 or a negated errno.

// settings.c
extern int kernel_us, gpu_count;
extern bool has_virtual_memory;
void read_settings(void);
__attribute__((format(printf, 1, 2))) void log_line(const char *format, ...);
uint64_t now_ns(clockid_t clock);
uint64_t gpu_ticks_at(uint64_t boot_ns);
uint64_t gpu_ticks(void);

// files.c: the sparse file behind both device nodes, so that the libraries' own mmap calls work.
extern int backing_file;

// kfd.c, drm.c
int kfd_ioctl(unsigned number, void *argument);
int drm_ioctl(unsigned request, void *argument);

// memory.c
int allocate_memory(struct kfd_ioctl_alloc_memory_of_gpu_args *request);
int free_memory(struct kfd_ioctl_free_memory_of_gpu_args *request);
int map_memory(struct kfd_ioctl_map_memory_to_gpu_args *request);

// struct kfd_ioctl_export_dmabuf_args, which is newer than Debian 12's header.
typedef struct {
  uint64_t handle;
  uint32_t flags, descriptor;
} export_request;
int export_memory(export_request *request);
int import_memory(struct drm_prime_handle *request);

void *host_address(uint64_t gpu_address);

// events.c
int create_event(struct kfd_ioctl_create_event_args *request);
int destroy_event(struct kfd_ioctl_destroy_event_args *request);
int reset_event(struct kfd_ioctl_reset_event_args *request);
int wait_for_events(struct kfd_ioctl_wait_events_args *request);
int set_event(uint32_t id);

// queues.c
typedef struct {
  bool used, stopping, active, aql;
  int id, gpu;
  char *ring;
  uint64_t ring_bytes, *read, *written;
  pthread_t engine;
} queue;

int create_queue(struct kfd_ioctl_create_queue_args *request);
int update_queue(struct kfd_ioctl_update_queue_args *request);
int destroy_queue(struct kfd_ioctl_destroy_queue_args *request);

// aql.c, sdma.c: carry out the packet at `position`, or return false while it must wait.
bool run_aql_packet(queue *q, uint64_t position);
bool run_sdma_packet(queue *q, uint64_t position);

#endif
