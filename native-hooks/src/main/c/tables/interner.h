// Stores each text once, without a lock, and names it by its offset. Nothing is freed.
#ifndef GPUSPAN_TABLES_INTERNER_H
#define GPUSPAN_TABLES_INTERNER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

#include "tables/hash.h"

// The user keeps the two zeroed arrays, whose untouched pages cost no memory.
typedef struct {
  char *arena;
  _Atomic uint32_t *slots;
  uint32_t slot_count;  // a power of 2, and twice the most texts
  _Atomic uint32_t bytes, texts;
} gs_interner;

// Hears of a new text before any thread can have its id.
typedef void gs_text_listener(uint32_t id, const char *text, size_t length);

// Returns 0 if a new text would take the interner past either limit. The listener may be NULL.
static inline uint32_t gs_intern_in(gs_interner *in, const char *text, size_t length,
                                    uint32_t byte_limit, uint32_t text_limit,
                                    gs_text_listener *listener) {
  uint32_t stored = 0;
  for (uint32_t i = gs_hash_bytes(GS_EMPTY_HASH, text, length);; i++) {
    _Atomic uint32_t *slot = &in->slots[i & (in->slot_count - 1)];
    uint32_t found = *slot;
    if (!found && !stored) {
      uint32_t used = in->bytes;
      do {
        if (used + length + 2 > byte_limit || in->texts >= text_limit) return 0;
      } while (!atomic_compare_exchange_weak(&in->bytes, &used, used + length + 1));
      in->texts++;
      stored = used + 1;
      memcpy(in->arena + stored, text, length);
      if (listener) listener(stored, text, length);
    }
    if (!found && atomic_compare_exchange_strong(slot, &found, stored)) return stored;
    if (!strncmp(in->arena + found, text, length) && !in->arena[found + length]) return found;
  }
}

#endif
