#include "flight/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "flight/format.h"

// A write to a mapped file on a disk can wait for write-back, so memory comes first.
static const char *const PARENTS[] = {"/dev/shm", "/tmp", NULL};

enum {
  MOST_RESERVED_BYTES = 1 << 30,
  LOCK_WAIT_MS = 200,
  CREATION_SECONDS = 60,
};

gs_found_file gs_file_at(const char *path) {
  struct stat status;
  if (stat(path, &status)) return (gs_found_file){.state = GS_NO_FILE};
  gs_found_file found = {.state = GS_OTHER_FILE, .changed = status.st_mtim};
  int file = S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  if (file < 0) return found;
  struct flock holder = {.l_type = F_RDLCK};
  gs_flight_header header;
  if (!fcntl(file, F_GETLK, &holder) && holder.l_type != F_UNLCK) {
    found.state = GS_LIVE_RECORDER;
  } else if (!status.st_size) {
    found.state = GS_EMPTY_FILE;
  } else if (read(file, &header, sizeof header) == sizeof header &&
             !memcmp(header.magic, GS_FLIGHT_MAGIC, sizeof header.magic)) {
    found.state = GS_DEAD_RECORDER;
    found.has_calls = header.sections[GS_CALLS].used;
  }
  close(file);
  return found;
}

typedef struct {
  gs_found_file file;
  char name[NAME_MAX + 1];
} leftover;

static bool is_worth_less(const gs_found_file *a, const gs_found_file *b) {
  if (a->has_calls != b->has_calls) return b->has_calls;
  return a->changed.tv_sec != b->changed.tv_sec ? a->changed.tv_sec < b->changed.tv_sec
                                                : a->changed.tv_nsec < b->changed.tv_nsec;
}

// Of a named recorder, only the link is here to be removed.
static void prune(const char *folder, DIR *listing, size_t most) {
  leftover kept[GS_KEPT_RECORDERS + 1];
  size_t count = 0;
  for (struct dirent *entry; (entry = readdir(listing));) {
    if (fnmatch("[0-9]*-[0-9]*.gpuspan", entry->d_name, 0)) continue;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, entry->d_name);
    gs_found_file file = gs_file_at(path);
    if (file.state == GS_LIVE_RECORDER ||
        (file.state == GS_EMPTY_FILE && time(NULL) - file.changed.tv_sec < CREATION_SECONDS)) {
      continue;
    }
    kept[count].file = file;
    strcpy(kept[count++].name, entry->d_name);
    if (count <= most) continue;
    leftover *least = kept;
    for (leftover *other = kept + 1; other < kept + count; other++) {
      if (is_worth_less(&other->file, &least->file)) least = other;
    }
    unlinkat(dirfd(listing), least->name, 0);
    *least = kept[--count];
  }
}

// Returns NULL, with errno set, unless only this user can write to it.
static DIR *open_folder(const char *folder, bool makes_it) {
  struct stat status;
  if ((makes_it && mkdir(folder, 0700) && errno != EEXIST) || lstat(folder, &status)) return NULL;
  if (S_ISDIR(status.st_mode) && status.st_uid == geteuid() && !(status.st_mode & 022)) {
    return opendir(folder);
  }
  errno = EACCES;
  return NULL;
}

// These volumes are shared and often small, and an application that finds /dev/shm full gets
// SIGBUS.
static bool has_room(DIR *folder, size_t bytes) {
  struct statvfs space;
  if (!bytes || fstatvfs(dirfd(folder), &space) || !space.f_blocks) return true;
  uint64_t half = space.f_blocks * space.f_frsize / 2;
  uint64_t reserve = half < MOST_RESERVED_BYTES ? half : MOST_RESERVED_BYTES;
  errno = ENOSPC;
  return space.f_bavail * space.f_frsize >= reserve + bytes;
}

// Processes that start together would all see the same room. One that is stopped holds nobody up.
static void take_turn(DIR *folder) {
  for (int ms = 0; ms < LOCK_WAIT_MS; ms++) {
    if (!flock(dirfd(folder), LOCK_EX | LOCK_NB) || errno != EWOULDBLOCK) return;
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
  }
}

static void name_in(const char *folder, char name[PATH_MAX]) {
  // Containers that share the folder can have the same pid.
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  snprintf(name, PATH_MAX, "%s/%d-%lld%06ld.gpuspan", folder, getpid(), (long long)now.tv_sec,
           now.tv_nsec / 1000);
}

// Prunes every folder, also those after the one that takes the new file.
static bool make_in_first(const char *const *parents, size_t leftovers, char name[PATH_MAX],
                          size_t bytes, gs_file_maker *make) {
  bool is_made = false;
  int error = 0;
  for (; *parents; parents++) {
    char path[NAME_MAX + 1];
    snprintf(path, sizeof path, "%s/gpuspan-recorders-%u", *parents, geteuid());
    DIR *folder = open_folder(path, !is_made);
    if (folder) prune(path, folder, leftovers);
    if (folder && !is_made) {
      take_turn(folder);
      name_in(path, name);
      is_made = has_room(folder, bytes) && (!make || make(name));
    }
    if (error != ENOSPC) error = errno;
    if (folder) {
      flock(dirfd(folder), LOCK_UN);  // a child that was forked just now has it open too
      closedir(folder);
    }
  }
  errno = error;
  return is_made;
}

bool gs_new_recorder_under(const char *const *parents, char name[PATH_MAX], size_t bytes,
                           gs_file_maker *make) {
  return make_in_first(parents, GS_KEPT_RECORDERS, name, bytes, make) ||
         (errno == ENOSPC && make_in_first(parents, 1, name, bytes, make));
}

bool gs_new_recorder(char name[PATH_MAX], size_t bytes, gs_file_maker *make) {
  return gs_new_recorder_under(PARENTS, name, bytes, make);
}
