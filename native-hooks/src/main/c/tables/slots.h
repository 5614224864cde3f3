// A fixed, lock-free index from keys to the slots of an array that the user keeps. A slot is free,
// filed under a key, or held by the one thread that claimed or took it.
#ifndef GPUSPAN_TABLES_SLOTS_H
#define GPUSPAN_TABLES_SLOTS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "tables/hash.h"

enum { GS_SLOT_BITS = 15, GS_SLOTS = 1 << GS_SLOT_BITS, GS_SLOT_PROBES = 32 };

// Neither can be a key.
#define GS_SLOT_FREE UINT64_C(0)
#define GS_SLOT_HELD UINT64_MAX

typedef struct {
  _Atomic uint64_t keys[GS_SLOTS];
} gs_slots;

static inline bool gs_slot_hold(gs_slots *slots, int slot, uint64_t expected) {
  return atomic_load_explicit(&slots->keys[slot], memory_order_relaxed) == expected &&
         atomic_compare_exchange_strong(&slots->keys[slot], &expected, GS_SLOT_HELD);
}

static inline int gs_slot_search(gs_slots *slots, uint64_t key, uint64_t expected) {
  if (key == GS_SLOT_FREE || key == GS_SLOT_HELD) return -1;
  int home = (int)gs_scatter(key, GS_SLOT_BITS);
  for (int probe = 0; probe < GS_SLOT_PROBES; probe++) {
    int slot = (home + probe) % GS_SLOTS;
    if (gs_slot_hold(slots, slot, expected)) return slot;
  }
  return -1;
}

// Holds a free slot that suits the key. Returns -1 if there is none.
static inline int gs_slot_claim(gs_slots *slots, uint64_t key) {
  return gs_slot_search(slots, key, GS_SLOT_FREE);
}

// Holds the slot filed under the key. Returns -1 if there is none.
static inline int gs_slot_take(gs_slots *slots, uint64_t key) {
  return gs_slot_search(slots, key, key);
}

// Lets go of a held slot, filing it under its key or under GS_SLOT_FREE.
static inline void gs_slot_file(gs_slots *slots, int slot, uint64_t key) {
  atomic_store_explicit(&slots->keys[slot], key, memory_order_release);
}

// The key that a slot is filed under, or GS_SLOT_FREE if it is free or held.
static inline uint64_t gs_slot_key(gs_slots *slots, int slot) {
  uint64_t key = atomic_load_explicit(&slots->keys[slot], memory_order_acquire);
  return key == GS_SLOT_HELD ? GS_SLOT_FREE : key;
}

#endif
