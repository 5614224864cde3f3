#include "tables/handle_map.h"

#include "tables/hash.h"

// Not handles: an empty entry, and one that is being filled.
enum { EMPTY, CLAIMED };

static struct gs_handle_entry *bucket_of(gs_handle_map *table, const void *handle) {
  return table->buckets[gs_scatter((uintptr_t)handle, GS_BUCKET_BITS)];
}

bool gs_handle_put(gs_handle_map *table, const void *handle, uint64_t value) {
  if ((uintptr_t)handle <= CLAIMED) return false;
  gs_handle_remove(table, handle);
  struct gs_handle_entry *bucket = bucket_of(table, handle);
  for (struct gs_handle_entry *entry = bucket; entry < bucket + GS_BUCKET_SIZE; entry++) {
    uintptr_t expected = EMPTY;
    if (entry->handle != EMPTY) continue;
    if (!atomic_compare_exchange_strong(&entry->handle, &expected, CLAIMED)) continue;
    entry->value = value;
    entry->handle = (uintptr_t)handle;
    return true;
  }
  return false;
}

uint64_t gs_handle_get(gs_handle_map *table, const void *handle) {
  if ((uintptr_t)handle <= CLAIMED) return 0;
  struct gs_handle_entry *bucket = bucket_of(table, handle);
  for (struct gs_handle_entry *entry = bucket; entry < bucket + GS_BUCKET_SIZE; entry++) {
    if (entry->handle != (uintptr_t)handle) continue;
    uint64_t value = entry->value;
    if (entry->handle == (uintptr_t)handle) return value;  // not given to another meanwhile
  }
  return 0;
}

// Two threads that put one handle at once can each add an entry, so this clears all.
void gs_handle_remove(gs_handle_map *table, const void *handle) {
  if ((uintptr_t)handle <= CLAIMED) return;
  struct gs_handle_entry *bucket = bucket_of(table, handle);
  for (struct gs_handle_entry *entry = bucket; entry < bucket + GS_BUCKET_SIZE; entry++) {
    uintptr_t expected = (uintptr_t)handle;
    if (entry->handle == expected) atomic_compare_exchange_strong(&entry->handle, &expected, EMPTY);
  }
}

// It writes only what is filled, so that unused pages still cost no memory.
void gs_handle_clear(gs_handle_map *table) {
  for (int bucket = 0; bucket < 1 << GS_BUCKET_BITS; bucket++) {
    for (int i = 0; i < GS_BUCKET_SIZE; i++) {
      _Atomic uintptr_t *handle = &table->buckets[bucket][i].handle;
      if (*handle > CLAIMED) *handle = EMPTY;
    }
  }
}
