// The environment, the log and the clocks.
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "standin.h"

int kernel_us = 200, gpu_count;
bool has_virtual_memory;
static int log_file = -1;

static bool has_node(int node) {
  char path[PATH_MAX];
  const char *folder = getenv("KFD_STANDIN_TOPOLOGY");
  snprintf(path, sizeof path, "%s/nodes/%d", folder ? folder : "", node);
  return access(path, F_OK) == 0;
}

void read_settings(void) {
  while (has_node(gpu_count + 1)) gpu_count++;
  const char *duration = getenv("KFD_STANDIN_KERNEL_US"), *log = getenv("KFD_STANDIN_LOG");
  has_virtual_memory = getenv("KFD_STANDIN_VIRTUAL");
  if (duration) kernel_us = atoi(duration);
  if (log) log_file = openat(AT_FDCWD, log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
}

void log_line(const char *format, ...) {
  if (log_file < 0) return;
  va_list values;
  va_start(values, format);
  vdprintf(log_file, format, values);
  va_end(values);
}

uint64_t now_ns(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * UINT64_C(1000000000) + time.tv_nsec;
}

// Its own rate and epoch make code that forgets to translate ticks visibly wrong.
uint64_t gpu_ticks_at(uint64_t boot_ns) { return boot_ns / NS_PER_TICK + UINT64_C(777000000000); }

uint64_t gpu_ticks(void) { return gpu_ticks_at(now_ns(CLOCK_BOOTTIME)); }
