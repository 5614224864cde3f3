#include "tables/handle_map.h"

#include <errno.h>

#include "tables/hash.h"
#include "tables/pool.h"

// Not handles: an empty entry, and one that a thread is changing.
enum { EMPTY, CLAIMED };

enum { LEVELS = 1 + GS_OVERFLOW_LEVELS };
static const unsigned BITS[LEVELS] = {GS_BUCKET_BITS, 15, 17};

typedef struct gs_handle_entry entry;

static gs_handle_bucket *level_of(gs_handle_map *map, int level) {
  return level ? map->overflow[level - 1] : map->buckets;
}

__attribute__((cold, noinline)) static bool grow(gs_handle_map *map, int level) {
  int saved_errno = errno;
  size_t bytes = sizeof(gs_handle_bucket) << BITS[level];
  gs_handle_bucket *made = gs_reserve(bytes), *none = NULL;
  if (made && !atomic_compare_exchange_strong(&map->overflow[level - 1], &none, made)) {
    munmap(made, bytes);
  }
  errno = saved_errno;
  return level_of(map, level);
}

static entry *bucket_of(gs_handle_map *map, int level, const void *handle) {
  return level_of(map, level)[gs_scatter((uintptr_t)handle, BITS[level])].entries;
}

// Finds an entry that holds `wanted`, among those where the handle can be.
static inline entry *find(gs_handle_map *map, const void *handle, uintptr_t wanted) {
  if ((uintptr_t)handle <= CLAIMED) return NULL;
  for (int level = 0; level < LEVELS; level++) {
    if (!level_of(map, level) && (wanted != EMPTY || !grow(map, level))) break;
    entry *bucket = bucket_of(map, level, handle);
    for (entry *e = bucket; e < bucket + GS_BUCKET_SIZE; e++) {
      if (e->handle == wanted) return e;
    }
  }
  return NULL;
}

static bool claim(entry *e, uintptr_t expected) {
  return atomic_compare_exchange_strong(&e->handle, &expected, CLAIMED);
}

static entry *find_and_claim(gs_handle_map *map, const void *handle, uintptr_t wanted) {
  entry *e;
  while ((e = find(map, handle, wanted)) && !claim(e, wanted)) continue;
  return e;
}

static void fill(entry *claimed, const void *handle, uint64_t value) {
  atomic_store_explicit(&claimed->value, value, memory_order_release);
  atomic_store_explicit(&claimed->handle, (uintptr_t)handle, memory_order_release);
}

bool gs_handle_add(gs_handle_map *map, const void *handle, uint64_t value) {
  entry *e = find_and_claim(map, handle, EMPTY);
  if (e) fill(e, handle, value);
  return e;
}

bool gs_handle_put(gs_handle_map *map, const void *handle, uint64_t value) {
  gs_handle_remove(map, handle);
  return gs_handle_add(map, handle, value);
}

void gs_handle_cache(gs_handle_map *map, const void *handle, uint64_t value, gs_handle_age *age) {
  if ((uintptr_t)handle <= CLAIMED) return;
  entry *bucket = bucket_of(map, 0, handle),
        *chosen = find_and_claim(map, handle, (uintptr_t)handle);
  while (!chosen) {
    uintptr_t evicted = CLAIMED;
    int64_t greatest = INT64_MIN;
    for (entry *e = bucket; e < bucket + GS_BUCKET_SIZE && greatest < INT64_MAX; e++) {
      uintptr_t other = e->handle;
      if (other == CLAIMED) continue;
      int64_t its_age = other == EMPTY ? INT64_MAX
                        : age          ? age(e->value, value)
                                       : (uint32_t)gs_mix(other ^ (uintptr_t)handle);
      if (its_age > greatest) greatest = its_age, evicted = other, chosen = e;
    }
    if (!chosen) return;
    if (!claim(chosen, evicted)) chosen = NULL;
  }
  fill(chosen, handle, value);
}

__attribute__((noinline)) static uint64_t search(gs_handle_map *map, const void *handle) {
  entry *e = find(map, handle, (uintptr_t)handle);
  uint64_t value = e ? e->value : 0;
  return e && e->handle == (uintptr_t)handle ? value : 0;  // unless given to another meanwhile
}

// A launch asks several maps, and nearly always for the first entry of a bucket.
uint64_t gs_handle_get(gs_handle_map *map, const void *handle) {
  entry *first = bucket_of(map, 0, handle);
  if (first->handle == (uintptr_t)handle && (uintptr_t)handle > CLAIMED) {
    uint64_t value = first->value;
    if (first->handle == (uintptr_t)handle) return value;
  }
  return search(map, handle);
}

uint64_t gs_handle_take(gs_handle_map *map, const void *handle) {
  entry *e = find_and_claim(map, handle, (uintptr_t)handle);
  if (!e) return 0;
  uint64_t value = e->value;
  atomic_store_explicit(&e->handle, EMPTY, memory_order_release);
  return value;
}

// Two threads that put one handle at once can each add an entry, so this clears all.
void gs_handle_remove(gs_handle_map *map, const void *handle) {
  for (entry *e; (e = find(map, handle, (uintptr_t)handle));) {
    atomic_compare_exchange_strong(&e->handle, &(uintptr_t){(uintptr_t)handle}, EMPTY);
  }
}

// It writes only what is filled, so that unused pages still cost no memory.
void gs_handle_clear(gs_handle_map *map) {
  for (int level = 0; level < LEVELS && level_of(map, level); level++) {
    for (size_t i = 0; i < (size_t)GS_BUCKET_SIZE << BITS[level]; i++) {
      entry *e = &level_of(map, level)[i / GS_BUCKET_SIZE].entries[i % GS_BUCKET_SIZE];
      if (e->handle > CLAIMED) e->handle = EMPTY;
    }
  }
}
