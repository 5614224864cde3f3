// Device memory is a piece of the backing file. A buffer's handle is the address of its
// description.
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "standin.h"

typedef struct buffer {
  uint64_t gpu_address, bytes, file_offset, host_address;
  uint32_t flags;
  struct buffer *next_pinned;
} buffer;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t next_file_offset = 1 << 20;

// The host memory that the GPU knows by another address.
static buffer *pinned;

int allocate_memory(struct kfd_ioctl_alloc_memory_of_gpu_args *request) {
  buffer *made = malloc(sizeof *made);
  if (!made) return -ENOMEM;
  pthread_mutex_lock(&lock);
  *made = (buffer){.gpu_address = request->va_addr,
                   .bytes = request->size,
                   .file_offset = next_file_offset,
                   .host_address = request->mmap_offset,
                   .flags = request->flags};
  next_file_offset += (request->size + 4095) & ~UINT64_C(4095);
  if ((made->flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR) && made->host_address != made->gpu_address) {
    made->next_pinned = pinned;
    pinned = made;
  }
  pthread_mutex_unlock(&lock);
  if (made->flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM) log_line("allocate %" PRIu64 "\n", made->bytes);
  request->handle = (uint64_t)made;
  request->mmap_offset = made->file_offset;
  return 0;
}

int free_memory(struct kfd_ioctl_free_memory_of_gpu_args *request) {
  buffer *freed = (buffer *)request->handle, **link = &pinned;
  pthread_mutex_lock(&lock);
  while (*link && *link != freed) link = &(*link)->next_pinned;
  if (*link) *link = freed->next_pinned;
  pthread_mutex_unlock(&lock);
  if (freed->flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM) log_line("free %" PRIu64 "\n", freed->bytes);
  fallocate(backing_file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, freed->file_offset,
            freed->bytes);
  free(freed);
  return 0;
}

// Device memory may be PROT_NONE on the host, and this GPU is the host.
int map_memory(struct kfd_ioctl_map_memory_to_gpu_args *request) {
  buffer *mapped = (buffer *)request->handle;
  if (mapped->flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM) {
    mprotect((void *)mapped->gpu_address, mapped->bytes, PROT_READ | PROT_WRITE);
  }
  request->n_success = request->n_devices;
  return 0;
}

// A dma-buf is a file of the buffer's size, which libdrm asks for. It starts with the buffer's page
// in the backing file, and that serves as its handle on the render node.
int export_memory(export_request *request) {
  const buffer *exported = (buffer *)request->handle;
  uint32_t page = exported->file_offset / 4096;
  int file = memfd_create("dma-buf", MFD_CLOEXEC);
  if (file < 0) return -errno;
  if (pwrite(file, &page, sizeof page, 0) != sizeof page || ftruncate(file, exported->bytes)) {
    close(file);
    return -EIO;
  }
  request->descriptor = file;
  return 0;
}

int import_memory(struct drm_prime_handle *request) {
  size_t bytes = sizeof request->handle;
  return pread(request->fd, &request->handle, bytes, 0) == (ssize_t)bytes ? 0 : -EBADF;
}

void *host_address(uint64_t gpu_address) {
  pthread_mutex_lock(&lock);
  buffer *found = pinned;
  while (found && gpu_address - found->gpu_address >= found->bytes) found = found->next_pinned;
  uint64_t address = found ? gpu_address - found->gpu_address + found->host_address : gpu_address;
  pthread_mutex_unlock(&lock);
  return (void *)address;
}
