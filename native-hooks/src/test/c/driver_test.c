// The driver back end, between a library of the test's and a kernel that the linker swaps in.
#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "backends/driver/kfd_abi.h"
#include "backends/polling.h"
#include "interpose/interpose.h"
#include "support/notices.h"
#include "support/reader.h"

#define REQUEST(type, number, bytes) _IOC(_IOC_READ | _IOC_WRITE, type, number, bytes)

static int next_error, system_calls;

static int result_or_error(int result) {
  system_calls++;
  if (next_error) errno = next_error, result = -1;
  next_error = 0;
  return result;
}

int __wrap_open(const char *path, int flags, ...) {
  (void)path;
  return result_or_error(next_error ? -1 : openat(AT_FDCWD, "/dev/null", flags));
}

int __wrap_ioctl(int descriptor, unsigned long request, ...) {
  (void)descriptor, (void)request;
  return result_or_error(0);
}

static struct {
  int (*open)(const char *path);
  int (*ioctl)(int descriptor, unsigned long request, void *argument);
  int (*close)(int descriptor);
} vendor;

static void load(const char *path) {
  void *library = dlopen(path, RTLD_LAZY);
  assert(library);
  gs_interpose();
  vendor.open = dlsym(library, "vendor_open");
  vendor.ioctl = dlsym(library, "vendor_ioctl");
  vendor.close = dlsym(library, "vendor_close");
}

static void leaves_other_libraries_alone(void) {
  load(LIBRARIES "/libunrelated.so");
  assert(vendor.open("/dev/dri/no-such-node") == -1);
  assert(vendor.ioctl(-1, REQUEST('d', 0, 64), NULL) == -1);
  collect();
  assert(record_count == 0 && system_calls == 0);
}

static void notes_an_icd_once(void) {
  load(LIBRARIES "/libvendor-opencl.so");
  dlclose(dlopen("libanl.so.1", RTLD_LAZY));  // an unload makes the core look at every library anew
  gs_interpose();
  collect();
  assert(has_text(only("load libvendor-opencl.so"), "gpu.driver.library",
                  LIBRARIES "/libvendor-opencl.so"));
}

static void names_nvidias_ioctls(void) {
  int control = vendor.open("/dev/nvidiactl"), uvm = vendor.open("/dev/nvidia-uvm");
  vendor.ioctl(control, REQUEST('F', 0x2a, 32), NULL);
  vendor.ioctl(control, REQUEST('F', 0x77, 32), NULL);
  vendor.ioctl(uvm, 0x30000001, NULL);
  vendor.ioctl(uvm, 37, NULL);
  collect();
  assert(record_count == 6 && count_named("open") == 2 && count_named("NV_ESC_0x77") == 1);
  assert(has_text(only("NV_ESC_RM_CONTROL"), "gpu.device.node", "/dev/nvidiactl"));
  assert(only("UVM_INITIALIZE")->api == GS_NVIDIA && only("UVM_REGISTER_GPU")->layer == GS_DRIVER);

  // The number goes to an ordinary file next.
  vendor.close(uvm);
  assert(openat(AT_FDCWD, "/dev/null", O_RDONLY) == uvm);
  vendor.ioctl(uvm, 37, NULL);
  vendor.ioctl(control, TCGETS, NULL);
  vendor.open("/etc/hostname");
  collect();
  assert(record_count == 0);
}

static void tells_drm_drivers_apart(void) {
  int node = vendor.open("/dev/dri/renderD128");
  vendor.ioctl(node, 0x40206445, NULL);
  vendor.ioctl(node, 0x40886445, NULL);
  vendor.ioctl(node, REQUEST('d', 0, 64), NULL);
  collect();
  assert(only("DRM_IOCTL_AMDGPU_INFO")->api == GS_DRM);
  assert(count_named("DRM_IOCTL_0x45") == 1 && count_named("DRM_IOCTL_VERSION") == 1);
}

static const gs_record *failure_of_open(const char *path, int error) {
  next_error = error;
  assert(vendor.open(path) == -1 && errno == error);
  collect();
  return only("open");
}

static const gs_record *failure_of_ioctl(int kfd, int number, int error) {
  gs_kfd_allocation argument = {.size = 4096, .flags = 1};
  next_error = error;
  assert(vendor.ioctl(kfd, REQUEST('K', number, sizeof argument), &argument) == -1);
  assert(errno == error);
  collect();
  return &records[record_count - 1];
}

static void only_a_node_that_is_needed_gets_an_error_and_advice(void) {
  listen_for_notices();
  const gs_record *absent = failure_of_open("/dev/dri/renderD129", ENOENT);
  assert(!absent->error && has_text(absent, "gpu.driver.errno", "ENOENT"));
  assert(!failure_of_open("/dev/dri/renderD129", EPERM)->error);
  assert(!failure_of_open("/dev/nvidia3", EPERM)->error);
  assert(!failure_of_open("/dev/nvidia-caps/nvidia-cap1", EACCES)->error);

  assert(is_text(failure_of_open("/dev/nvidia-uvm", EPERM)->error, "EPERM"));
  assert(is_text(failure_of_open("/dev/dri/renderD129", EACCES)->error, "EACCES"));
  assert(only_notice_has("docker run --device /dev/nvidia-uvm"));
}

static void only_unexpected_failures_are_errors(int kfd) {
  const gs_record *full = failure_of_ioctl(kfd, 0x16, ENOMEM);
  assert(is_text(full->error, "ENOMEM") && number_in(full, "gpu.memory.bytes") == 4096);
  assert(!failure_of_ioctl(kfd, 0x16, EINTR)->error);
  assert(!failure_of_ioctl(kfd, 0x21, EPERM)->error);  // SET_XNACK_MODE
}

static void decodes_memory(int kfd) {
  uint32_t gpu = 4660;
  gs_kfd_allocation memory = {.size = 8192, .handle = 77, .gpu_id = gpu, .flags = 0x80400004};
  gs_kfd_mapping mapping = {77, (uintptr_t)&gpu, 1};
  vendor.ioctl(kfd, REQUEST('K', 0x16, sizeof memory), &memory);
  vendor.ioctl(kfd, REQUEST('K', 0x18, sizeof mapping), &mapping);
  vendor.ioctl(kfd, REQUEST('K', 0x17, 8), &memory.handle);
  collect();
  assert(record_count == 3 && number_in(records, "gpu.memory.pinned") == 1);
  assert(has_text(records, "gpu.driver.flags", "USERPTR|WRITABLE|0x400000"));
  for (int i = 0; i < 3; i++) assert(number_in(&records[i], "gpu.memory.bytes") == 8192);
  for (int i = 0; i < 2; i++) assert(number_in(&records[i], "gpu.driver.gpu_id") == gpu);

  // An argument that is too short is not read, which ASan would see.
  char *stub = calloc(1, 4);
  vendor.ioctl(kfd, REQUEST('K', 0x16, 4), stub);
  free(stub);
  collect();
  assert(number_in(only("AMDKFD_IOC_ALLOC_MEMORY_OF_GPU"), "gpu.memory.bytes") == GS_ABSENT);
}

static void counts_waits_outside_any_call(int kfd) {
  vendor.ioctl(kfd, REQUEST('K', 0x0c, 24), NULL);
  gs_call call;
  gs_begin(&call, GS_API, GS_HIP, GS_SYNC, GS_NAME("outer"));
  vendor.ioctl(kfd, REQUEST('K', 0x0c, 24), NULL);
  gs_end(&call);
  collect();
  assert(only("AMDKFD_IOC_WAIT_EVENTS")->parent == only("outer")->id);
  assert(gs_loss_total(GS_LOSS_BACKGROUND_WAIT) == 1);
}

static void ask_the_driver(bool last) {
  (void)last;
  vendor.ioctl(-1, REQUEST('d', 0, 64), NULL);
}

static void counts_the_ioctls_of_a_poll(void) {
  uint64_t counted = gs_loss_total(GS_LOSS_BACKGROUND_WAIT);
  gs_poll_backends((const gs_backend *const[]){&(gs_backend){.poll = ask_the_driver}, NULL}, false);
  ask_the_driver(false);
  collect();
  assert(record_count == 1 && gs_loss_total(GS_LOSS_BACKGROUND_WAIT) == counted + 1);
}

int main(void) {
  start_recording(ALL_LAYERS, 64 << 20, ",");
  leaves_other_libraries_alone();
  notes_an_icd_once();
  names_nvidias_ioctls();
  tells_drm_drivers_apart();
  int kfd = vendor.open("/dev/kfd");
  collect();
  only_a_node_that_is_needed_gets_an_error_and_advice();
  only_unexpected_failures_are_errors(kfd);
  decodes_memory(kfd);
  counts_waits_outside_any_call(kfd);
  counts_the_ioctls_of_a_poll();
}
