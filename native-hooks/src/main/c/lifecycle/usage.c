#include "lifecycle/usage.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MAX_GENERATIONS = 8 };

typedef struct {
  int parent;
  unsigned long long faults, ticks, started;  // the last in clock ticks since the boot
} task;

static uint64_t read_clock(clockid_t clock) {
  struct timespec time = {0};
  clock_gettime(clock, &time);
  return (uint64_t)time.tv_sec * 1000000000u + (uint64_t)time.tv_nsec;
}

// The clock's id is Linux's own, as pthread_getcpuclockid makes it.
uint64_t gs_processor_time(uint32_t os_thread) {
  return read_clock(os_thread ? (clockid_t)(~os_thread << 3 | 6) : CLOCK_PROCESS_CPUTIME_ID);
}

// proc_pid_stat(5) has the fields. The name before them can hold any character.
static bool read_task(const char *folder, int id, task *found) {
  char path[64], text[1024];
  snprintf(path, sizeof path, "%s/%d/stat", folder, id);
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  ssize_t length = read(file, text, sizeof text - 1);
  close(file);
  text[length > 0 ? length : 0] = 0;
  const char *fields = strrchr(text, ')');
  unsigned long long user, system;
  if (!fields ||
      sscanf(fields,
             ") %*s %d %*s %*s %*s %*s %*s %llu %*s %*s %*s %llu %llu %*s %*s %*s %*s %*s %*s %llu",
             &found->parent, &found->faults, &user, &system, &found->started) != 5) {
    return false;
  }
  found->ticks = user + system;
  return true;
}

uint64_t gs_page_faults(uint32_t os_thread) {
  task thread;
  return read_task("/proc/self/task", (int)os_thread, &thread) ? thread.faults : 0;
}

static bool is_descendant(task process) {
  for (int generation = 0; generation < MAX_GENERATIONS; generation++) {
    if (process.parent == getpid()) return true;
    if (!read_task("/proc", process.parent, &process)) break;
  }
  return false;
}

uint64_t gs_ticks_of_descendants(uint64_t age_ns) {
  DIR *folder = opendir("/proc");
  if (!folder) return 0;
  uint64_t tick_ns = 1000000000u / (uint64_t)sysconf(_SC_CLK_TCK);
  uint64_t now = read_clock(CLOCK_BOOTTIME), sum = 0;
  for (const struct dirent *entry; (entry = readdir(folder));) {
    task process;
    int id = atoi(entry->d_name);
    if (id && read_task("/proc", id, &process) && (process.started + 1) * tick_ns + age_ns >= now &&
        is_descendant(process)) {
      sum += process.ticks;
    }
  }
  closedir(folder);
  return sum;
}
