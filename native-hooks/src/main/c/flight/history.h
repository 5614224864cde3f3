// Each lane's latest calls, in a ring that overwrites itself. A call is written when it begins, so
// those without an end are the ones in progress. Only the thread that holds the lane writes.
#ifndef GPUSPAN_FLIGHT_HISTORY_H
#define GPUSPAN_FLIGHT_HISTORY_H

#include "flight/file.h"

typedef struct {
  gs_entry *entries;
  uint32_t mask, next;
} gs_ring;

enum { GS_MAX_RINGS = 1 << 15 };

// Lanes are numbered from 1, and the first are the most used, so they get the longest rings.
gs_ring gs_history_of(uint32_t lane);

// The lane that an index into the section of calls belongs to.
uint32_t gs_lane_of_call(uint32_t index);

// The entry for the next call, or NULL if all of the ring is calls in progress.
static inline gs_entry *gs_history_next(gs_ring *ring) {
  for (uint32_t tries = 0; tries <= ring->mask; tries++) {
    gs_entry *entry = &ring->entries[ring->next++ & ring->mask];
    const gs_entry *following = &ring->entries[ring->next & ring->mask];
    __builtin_prefetch(following, 1);  // a long ring does not stay in the nearest cache
    __builtin_prefetch(&following->end, 1);
    if (entry->end || !entry->id) return entry;
  }
  return NULL;
}

// Takes back a call that is not worth keeping, so that it costs the history next to nothing.
static inline void gs_history_forget(gs_ring *ring, gs_entry *entry) {
  if (!entry) return;
  gs_entry_clear(entry);
  ring->next -= entry == &ring->entries[(ring->next - 1) & ring->mask];
}

// Keeps a failed call apart, with the name and text of the attribute that explains it.
void gs_history_keep_failure(const gs_entry *call, uint32_t attribute, const char *text);

#endif
