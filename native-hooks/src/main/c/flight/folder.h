// The user's folder of flight recorders, and what lies in it. Recorders.java looks there too.
#ifndef GPUSPAN_FLIGHT_FOLDER_H
#define GPUSPAN_FLIGHT_FOLDER_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <time.h>

enum { GS_KEPT_RECORDERS = 5 };

typedef struct {
  enum { GS_NO_FILE, GS_EMPTY_FILE, GS_LIVE_RECORDER, GS_DEAD_RECORDER, GS_OTHER_FILE } state;
  bool has_calls;
  struct timespec changed;
} gs_found_file;

gs_found_file gs_file_at(const char *path);

// Makes the file of that name, and takes all its room. Returns false, with errno set, if it cannot.
typedef bool gs_file_maker(const char *name);

// Removes all but the latest recorders of dead processes, and has a new one of `bytes` made in the
// first folder whose volume stays half free, or keeps 1 GiB. A link, of 0 bytes, needs no room.
// Without `make` it only gives the name.
// Returns false, with errno set, if no folder will do.
bool gs_new_recorder(char name[PATH_MAX], size_t bytes, gs_file_maker *make);

// The same for these parents of the folders, of which the last is NULL.
bool gs_new_recorder_under(const char *const *parents, char name[PATH_MAX], size_t bytes,
                           gs_file_maker *make);

#endif
