#include "flight/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "flight/folder.h"
#include "flight/overview.h"
#include "tables/pool.h"

// A whole number of pages of any size.
#define FILE_BYTES ((offsetof(gs_flight_memory, calls[GS_STORED_CALLS]) + 0xffff) & ~(size_t)0xffff)

gs_flight_memory *gs_flight;

// It stays open, because its lock tells readers that the process lives.
static int descriptor = -1;
static ino_t inode;

// The private file, or the link by which `status` finds a named one.
static char listed_as[PATH_MAX];

static void write_header(void) {
#define AT(member) {offsetof(gs_flight_memory, member), 0}
  gs_flight->header = (gs_flight_header){
      .magic = GS_FLIGHT_MAGIC,
      .version = GS_FLIGHT_VERSION,
      .pid = (uint32_t)getpid(),
      .file_bytes = FILE_BYTES,
      .sections = {AT(texts), AT(threads), AT(devices), AT(queues), AT(owners), AT(commands),
                   AT(failures), AT(calls)},
      .holds_offset = offsetof(gs_flight_memory, holds),
  };
}

bool gs_flight_reserve(void) {
  if (!gs_flight && (gs_flight = gs_reserve(sizeof *gs_flight))) write_header();
  return gs_flight;
}

// A forked child does this too, or it would write into its parent's file.
static void let_go(void) {
  if (descriptor < 0) return;
  descriptor = -1;
  mmap(gs_flight, FILE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
       0);
}

static void leave_to_parent(void) {
  if (descriptor >= 0) close(descriptor);
  let_go();
  listed_as[0] = 0;
}

// A full disk would otherwise show itself later, as SIGBUS.
static bool map(int file) {
  struct stat status;
  struct flock whole = {.l_type = F_WRLCK};
  // The older kind of lock goes as soon as the application opens and closes the file, to copy it.
  if ((fcntl(file, F_OFD_SETLK, &whole) && fcntl(file, F_SETLK, &whole)) || fstat(file, &status) ||
      (errno = posix_fallocate(file, 0, FILE_BYTES))) {
    return false;
  }
  // Before the first call, only the header and the names have been written.
  size_t written = offsetof(gs_flight_memory, devices);
  if (pwrite(file, gs_flight, written, 0) != (ssize_t)written) return false;
  descriptor = file;
  inode = status.st_ino;
  bool mapped = mmap(gs_flight, FILE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file,
                     0) != MAP_FAILED;
  int error = errno;
  if (!mapped) {
    let_go();
    write_header();
  }
  errno = error;
  return mapped;
}

static bool create(const char *path) {
  int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0) return false;
  if (map(file)) return true;
  int error = errno;
  unlink(path);
  close(file);
  errno = error;
  return false;
}

// A restarted container has the old one's path and often its pid, and must not wipe the evidence.
static const char *make_way(const char *path) {
  char earlier[PATH_MAX + 2];
  snprintf(earlier, sizeof earlier, "%s.1", path);
  switch (gs_file_at(path).state) {
    case GS_NO_FILE:
      return NULL;
    case GS_EMPTY_FILE:
      return unlink(path) ? strerror(errno) : NULL;
    case GS_DEAD_RECORDER:
      return rename(path, earlier) ? strerror(errno) : NULL;
    case GS_LIVE_RECORDER:
      errno = EBUSY;
      return "another process is using it; put %p in its name";
    default:
      errno = EEXIST;
      return "something else has that name";
  }
}

static const char *store_named(const char *path) {
  const char *problem = make_way(path);
  if (problem) return problem;
  bool listed = gs_new_recorder(listed_as, 0, NULL);
  if (!create(path)) problem = strerror(errno);
  if (problem || !listed || symlink(path, listed_as)) listed_as[0] = 0;
  return problem;
}

const char *gs_flight_store(const char *path) {
  if (!gs_flight_reserve()) return strerror(errno);
  pthread_atfork(NULL, NULL, leave_to_parent);
  if (*path) return store_named(path);
  if (gs_new_recorder(listed_as, FILE_BYTES, create)) return NULL;
  listed_as[0] = 0;
  return errno == ENOSPC ? "there is no space to spare, as half is left free" : strerror(errno);
}

bool gs_flight_is_whole(void) {
  struct stat status;
  bool whole = descriptor < 0 || fstat(descriptor, &status) || status.st_ino != inode ||
               status.st_size >= (off_t)FILE_BYTES;
  if (!whole) let_go();
  return whole;
}

static void write_overview(void) {
  uint64_t launches = __atomic_load_n(&gs_flight->header.launches, __ATOMIC_RELAXED);
  gs_write_overview(&gs_flight->overview, launches, gs_flight->header.seen_at);
}

void gs_flight_tick(uint64_t now) {
  struct timespec wall;
  clock_gettime(CLOCK_REALTIME, &wall);
  gs_flight_header *header = &gs_flight->header;
  if (!header->started) header->started = now;
  header->seen_at = now;
  header->wall_offset = (uint64_t)wall.tv_sec * 1000000000u + (uint64_t)wall.tv_nsec - now;
  write_overview();
}

void gs_flight_close(void) {
  write_overview();
  gs_flight->header.exited = true;
  if (listed_as[0]) unlink(listed_as);
}

void gs_flight_use(gs_section section, uint32_t count) {
  uint32_t *used = &gs_flight->header.sections[section].used;
  for (uint32_t known = __atomic_load_n(used, __ATOMIC_RELAXED); known < count;) {
    if (__atomic_compare_exchange_n(used, &known, count, 1, __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {
      return;
    }
  }
}
