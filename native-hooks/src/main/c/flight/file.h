// The flight recorder's memory: a mapped file, which the kernel keeps whatever ends the process.
#ifndef GPUSPAN_FLIGHT_FILE_H
#define GPUSPAN_FLIGHT_FILE_H

#include <stdbool.h>

#include "flight/format.h"
#include "tables/fence.h"

enum {
  GS_TEXT_WORDS = 1 << 17,
  GS_THREAD_NAMES = 2048,
  GS_MAX_DEVICES = 256,
  GS_MAX_QUEUES = 1024,
  GS_MAX_OWNERS = 1024,
  GS_MAX_COMMANDS = 4096,
  GS_KEPT_FAILURES = 16,
  GS_MAX_HOLDS = 256,
  GS_STORED_CALLS = 19712,
  GS_UNSTORED_CALLS = 122880,
};

typedef struct {
  gs_flight_header header;
  gs_overview overview;
  uint64_t texts[GS_TEXT_WORDS];
  gs_thread_name threads[GS_THREAD_NAMES];
  gs_device devices[GS_MAX_DEVICES];
  gs_queue queues[GS_MAX_QUEUES];
  gs_owner owners[GS_MAX_OWNERS];
  gs_entry commands[GS_MAX_COMMANDS];
  gs_failure failures[GS_KEPT_FAILURES];
  gs_hold holds[GS_MAX_HOLDS];
  // The file ends within these. The rest, for a crowd of threads, is seen only in the process.
  gs_entry calls[GS_STORED_CALLS + GS_UNSTORED_CALLS];
} gs_flight_memory;

_Static_assert(offsetof(gs_flight_memory, calls) % 64 == 0, "an entry is two cache lines");

extern gs_flight_memory *gs_flight;

// Reserves the memory, with no file behind it. Further calls do nothing.
bool gs_flight_reserve(void);

// Puts a file behind it, before any call is written: `path`, or for "" a private one. Returns NULL,
// or why that failed, with errno set.
const char *gs_flight_store(const char *path);

// Returns false, once, if someone has cut the file short. It is then let go of, since to touch what
// is missing would end the process.
bool gs_flight_is_whole(void);

// Notes that the process is alive at `now`.
void gs_flight_tick(uint64_t now);

// Marks the exit as clean, and removes a private file.
void gs_flight_close(void);

// Notes that the first `count` items of a section may have been written.
void gs_flight_use(gs_section section, uint32_t count);

static inline void gs_flight_count(uint64_t *counter, uint64_t added) {
  __atomic_store_n(counter, __atomic_load_n(counter, __ATOMIC_RELAXED) + added, __ATOMIC_RELAXED);
}

static inline void gs_entry_clear(gs_entry *entry) {
  __atomic_store_n(&entry->id, 0, __ATOMIC_RELAXED);
}

// An entry is written between these two, so that no reader takes a mix of the old and the new for
// a whole one. Write it in place: to build it elsewhere and copy it costs three times as much.
static inline void gs_entry_open(gs_entry *entry) {
  gs_entry_clear(entry);
  __atomic_store_n(&entry->end, 0, __ATOMIC_RELEASE);
  gs_order_stores();
}

static inline void gs_entry_publish(gs_entry *entry, uint64_t id) {
  entry->check = gs_entry_check(entry, id);
  __atomic_store_n(&entry->id, id, __ATOMIC_RELEASE);
}

static inline void gs_entry_copy(gs_entry *to, const gs_entry *from) {
  gs_entry_open(to);
  __builtin_memcpy((char *)to + sizeof to->id, (const char *)from + sizeof to->id,
                   sizeof *to - sizeof to->id);
  gs_entry_publish(to, from->id);
}

#endif
