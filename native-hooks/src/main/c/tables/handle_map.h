// The map and the cache: from a handle, an address or a hash to a number. Nothing here
// takes a lock, calls malloc or changes errno. The handles 0 and 1 are never stored.
#ifndef GPUSPAN_TABLES_HANDLE_MAP_H
#define GPUSPAN_TABLES_HANDLE_MAP_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { GS_BUCKET_BITS = 12, GS_BUCKET_SIZE = 8, GS_OVERFLOW_LEVELS = 2 };

typedef struct {
  _Alignas(64) struct gs_handle_entry {
    _Atomic uintptr_t handle;
    _Atomic uint64_t value;
  } entries[GS_BUCKET_SIZE];
} gs_handle_bucket;

// Starts empty when zeroed. What finds its bucket full goes to a larger level, which is reserved
// then. A map has room for at least 250,000 handles in practice, and never takes over 21 MB.
typedef struct {
  gs_handle_bucket buckets[1 << GS_BUCKET_BITS];
  gs_handle_bucket *_Atomic overflow[GS_OVERFLOW_LEVELS];
} gs_handle_map;

// Adds or replaces the handle's value. Returns false if there is no room for this handle.
bool gs_handle_put(gs_handle_map *map, const void *handle, uint64_t value);

// The same, but a value that the handle already has stays beside the new one.
bool gs_handle_add(gs_handle_map *map, const void *handle, uint64_t value);

// Fills a map that serves as a cache of 32,768 entries, and so never grows. In a full bucket, the
// entry with the greatest age gives way, or without `age` any one.
typedef int64_t gs_handle_age(uint64_t value, uint64_t newest_value);
void gs_handle_cache(gs_handle_map *map, const void *handle, uint64_t value, gs_handle_age *age);

// Returns the handle's value, or 0.
uint64_t gs_handle_get(gs_handle_map *map, const void *handle);

// Removes one value and returns it, or 0. No two threads get the same one.
uint64_t gs_handle_take(gs_handle_map *map, const void *handle);

void gs_handle_remove(gs_handle_map *map, const void *handle);

void gs_handle_clear(gs_handle_map *map);

#endif
