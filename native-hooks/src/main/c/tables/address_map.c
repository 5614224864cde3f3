#include "tables/address_map.h"

#include <errno.h>
#include <stdlib.h>

#include "tables/hash.h"

// Linear probing in a table that is at most half full. The address 0 marks a free entry.
typedef struct gs_address_entry {
  uint64_t address, value;
} entry;

static size_t home_of(const gs_address_map *map, uint64_t address) {
  return gs_scatter(address, 24) & (map->capacity - 1);
}

// The address's entry, or the free one where it belongs.
static entry *find(const gs_address_map *map, uint64_t address) {
  size_t at = home_of(map, address);
  while (map->entries[at].address && map->entries[at].address != address) {
    at = (at + 1) & (map->capacity - 1);
  }
  return &map->entries[at];
}

static bool make_room(gs_address_map *map) {
  if (map->count < map->capacity / 2) return true;
  if (map->count == GS_MAX_ADDRESSES) return false;
  size_t old_capacity = map->capacity, capacity = old_capacity ? old_capacity * 2 : 64;
  int saved_errno = errno;
  entry *old = map->entries, *entries = calloc(capacity, sizeof *entries);
  if (entries) {
    map->entries = entries;
    map->capacity = capacity;
    for (size_t i = 0; i < old_capacity; i++) {
      if (old[i].address) *find(map, old[i].address) = old[i];
    }
    free(old);
  }
  errno = saved_errno;
  return entries != NULL;
}

bool gs_address_put(gs_address_map *map, uint64_t address, uint64_t value) {
  if (!address) return false;
  pthread_mutex_lock(&map->lock);
  bool room = make_room(map);
  if (room) {
    entry *found = find(map, address);
    map->count += !found->address;
    *found = (entry){address, value};
  }
  pthread_mutex_unlock(&map->lock);
  return room;
}

uint64_t gs_address_get(gs_address_map *map, uint64_t address) {
  pthread_mutex_lock(&map->lock);
  uint64_t value = map->count ? find(map, address)->value : 0;
  pthread_mutex_unlock(&map->lock);
  return value;
}

// Pulls back the entries that probed past `hole`, so that no search stops short of them.
static void close_hole(gs_address_map *map, size_t hole) {
  size_t mask = map->capacity - 1;
  for (size_t at = (hole + 1) & mask; map->entries[at].address; at = (at + 1) & mask) {
    if (((at - home_of(map, map->entries[at].address)) & mask) >= ((at - hole) & mask)) {
      map->entries[hole] = map->entries[at];
      hole = at;
    }
  }
  map->entries[hole] = (entry){0};
}

uint64_t gs_address_remove(gs_address_map *map, uint64_t address) {
  uint64_t value = 0;
  pthread_mutex_lock(&map->lock);
  entry *found = map->count ? find(map, address) : NULL;
  if (found && found->address) {
    value = found->value;
    close_hole(map, (size_t)(found - map->entries));
    map->count--;
  }
  pthread_mutex_unlock(&map->lock);
  return value;
}

void gs_address_clear(gs_address_map *map) {
  pthread_mutex_lock(&map->lock);
  free(map->entries);
  map->entries = NULL;
  map->capacity = map->count = 0;
  pthread_mutex_unlock(&map->lock);
}
