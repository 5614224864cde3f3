// A locked map from an address or handle to a number. It grows with the runtime objects that it
// describes, up to a limit. Nothing here changes errno.
#ifndef GPUSPAN_TABLES_ADDRESS_MAP_H
#define GPUSPAN_TABLES_ADDRESS_MAP_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { GS_MAX_ADDRESSES = 1 << 19 };

typedef struct {
  pthread_mutex_t lock;
  struct gs_address_entry *entries;
  size_t capacity, count;
} gs_address_map;

#define GS_EMPTY_ADDRESS_MAP \
  { .lock = PTHREAD_MUTEX_INITIALIZER }

// Returns false, having stored nothing, for the address 0 or when there is no room.
bool gs_address_put(gs_address_map *map, uint64_t address, uint64_t value);

// Both return 0 for an address that is not there.
uint64_t gs_address_get(gs_address_map *map, uint64_t address);
uint64_t gs_address_remove(gs_address_map *map, uint64_t address);

void gs_address_clear(gs_address_map *map);

#endif
