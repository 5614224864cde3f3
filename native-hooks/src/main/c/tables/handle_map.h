// A bounded, lock-free table from a handle, an address or a hash to a number.
#ifndef GPUSPAN_TABLES_HANDLE_MAP_H
#define GPUSPAN_TABLES_HANDLE_MAP_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { GS_BUCKET_BITS = 10, GS_BUCKET_SIZE = 16 };

// Starts empty when zeroed.
typedef struct {
  struct gs_handle_entry {
    _Atomic uintptr_t handle;
    _Atomic uint64_t value;
  } buckets[1 << GS_BUCKET_BITS][GS_BUCKET_SIZE];
} gs_handle_map;

// Adds or replaces the handle's value. Returns false if there is no room for this handle.
bool gs_handle_put(gs_handle_map *table, const void *handle, uint64_t value);

// Returns the handle's value, or 0.
uint64_t gs_handle_get(gs_handle_map *table, const void *handle);

void gs_handle_remove(gs_handle_map *table, const void *handle);

void gs_handle_clear(gs_handle_map *table);

#endif
