#include "flight/owners.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "flight/devices.h"
#include "flight/texts.h"
#include "tables/handle_map.h"
#include "tables/hash.h"
#include "tables/lock.h"

enum { WITH_A_LINE = GS_MAX_OWNERS - 64, PAUSE_NS = 5 * 1000 * 1000 };

atomic_bool gs_owners_ran_out;

static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;
static gs_handle_map numbers;
static _Atomic uint16_t count;
static struct {
  _Alignas(64) gs_brief_lock lock;
  gs_owner_key key;  // changing it takes `adding` too
  atomic_bool holds;
} known[GS_MAX_OWNERS];

static const void *handle_of(gs_owner_key key) {
  uint64_t rest = (uint64_t)key.api << 24 | (uint64_t)key.type << 16 | key.device;
  return (const void *)gs_mix(gs_mix((uint64_t)key.site << 32 | key.function) + rest + 1);
}

// Returns a locked owner below `limit` that is new or, failing that, holds nothing; or 0.
static uint16_t lock_unused(uint16_t limit) {
  static unsigned hand;
  for (unsigned tries = 0; tries < limit; tries++) {
    uint16_t index = count < limit ? count : hand++ % limit;
    if (atomic_load_explicit(&known[index].holds, memory_order_relaxed)) continue;
    gs_lock(&known[index].lock);
    if (!known[index].holds) return index + 1;
    gs_unlock(&known[index].lock);
  }
  return 0;
}

static uint16_t lock_known(gs_owner_key key) {
  uint16_t number = (uint16_t)gs_handle_get(&numbers, handle_of(key));
  if (!number) return 0;
  gs_lock(&known[number - 1].lock);
  if (!memcmp(&known[number - 1].key, &key, sizeof key)) return number;
  gs_unlock(&known[number - 1].lock);  // it has just gone to another line
  return 0;
}

static uint16_t lock_owner(gs_owner_key key, uint16_t limit) {
  uint16_t number = lock_known(key);
  if (number) return number;
  pthread_mutex_lock(&adding);
  if (!(number = lock_known(key)) && (number = lock_unused(limit))) {
    if (number <= count) gs_handle_remove(&numbers, handle_of(known[number - 1].key));
    gs_owner owner = {key.site, key.function, key.api, key.type, .device = key.device};
    owner.check = gs_owner_check(&owner);
    gs_flight->owners[number - 1] = owner;
    known[number - 1].key = key;
    gs_handle_put(&numbers, handle_of(key), number);
    if (number > count) gs_flight_use(GS_OWNERS, count = number);
  }
  pthread_mutex_unlock(&adding);
  return number;
}

static uint64_t counted(const uint64_t *counter) {
  return __atomic_load_n(counter, __ATOMIC_RELAXED);
}

// Growth.java judges what this notes. Allocations in a row, as when a cache is filled, are one
// rise.
static void climb(gs_growth *growth, uint64_t level, uint64_t now, bool after_pause) {
  const gs_flight_header *header = &gs_flight->header;
  uint64_t launches = counted(&header->launches), frees = counted(&header->frees);
  uint64_t at = launches + counted(&header->allocations);
  bool worked = launches != growth->launches;
  if (growth->since && (worked || after_pause || frees != growth->frees)) {
    growth->rises++;
    growth->worked_rises += worked;
  }
  if (!growth->rises) {
    growth->since = now;
    growth->base = growth->newer.level = level;
    growth->first = growth->newer.at = at;
  }
  if (at - growth->first >= 2 * (growth->newer.at - growth->first)) {
    growth->older = growth->newer;
    growth->newer.at = at;
    growth->newer.level = level;
  }
  growth->level = level;
  growth->last = at;
  growth->rose_at = now;
  growth->launches = launches;
  growth->frees = frees;
}

static void fall(gs_growth *growth, uint64_t level) {
  uint64_t length = growth->last - growth->first;
  *growth =
      (gs_growth){.level = level, .longest = length > growth->longest ? length : growth->longest};
}

static void note_thread(gs_owner *owner, gs_allocation allocation) {
  if (!owner->objects) owner->several_threads = false;
  if (owner->os_thread == allocation.os_thread && owner->thread.handle == allocation.thread_name) {
    return;
  }
  owner->several_threads |=
      owner->objects && (!allocation.os_thread || owner->os_thread != allocation.os_thread);
  owner->os_thread = allocation.os_thread;
  owner->thread = gs_flight_thread_name(allocation.thread_name);
}

uint16_t gs_owner_add(gs_owner_key key, gs_allocation allocation) {
  uint16_t number = lock_owner(key, WITH_A_LINE);
  if (!number) {
    gs_owners_ran_out = true;
    key.site = key.function = 0;
    if (!(number = lock_owner(key, GS_MAX_OWNERS))) return 0;
  }
  gs_flight_count(&gs_flight->header.allocations, 1);
  if (allocation.bytes) gs_device_holds(key.device, (int64_t)allocation.bytes);
  gs_owner *owner = &gs_flight->owners[number - 1];
  atomic_store_explicit(&known[number - 1].holds, true, memory_order_relaxed);
  note_thread(owner, allocation);
  bool after_pause = (int64_t)(allocation.now - owner->last_at) >= PAUSE_NS;
  if (!owner->made++) owner->first_at = allocation.now;
  owner->last_at = allocation.now;
  if ((owner->bytes += allocation.bytes) > owner->peak_bytes) owner->peak_bytes = owner->bytes;
  if (++owner->objects > owner->peak_objects) owner->peak_objects = owner->objects;
  if (owner->objects > owner->growth.level) {
    climb(&owner->growth, owner->objects, allocation.now, after_pause);
  }
  gs_unlock(&known[number - 1].lock);
  return number;
}

uint64_t gs_owner_objects(gs_owner_key key) {
  uint16_t number = (uint16_t)gs_handle_get(&numbers, handle_of(key));
  return number ? counted(&gs_flight->owners[number - 1].objects) : 0;
}

gs_owner_key gs_owner_remove(uint16_t number, uint64_t bytes) {
  gs_owner *owner = &gs_flight->owners[number - 1];
  gs_flight_count(&gs_flight->header.frees, 1);
  gs_owner_key key = known[number - 1].key;
  if (bytes) gs_device_holds(key.device, -(int64_t)bytes);
  gs_lock(&known[number - 1].lock);
  owner->bytes -= bytes;
  atomic_store_explicit(&known[number - 1].holds, --owner->objects, memory_order_relaxed);
  if (owner->objects <= owner->growth.level / 2) fall(&owner->growth, owner->objects);
  gs_unlock(&known[number - 1].lock);
  return key;
}

size_t gs_largest_owners(uint8_t api, gs_owner *largest, size_t room, uint64_t *total) {
  size_t found = 0;
  *total = 0;
  for (uint16_t index = 0, end = count; index < end; index++) {
    gs_lock(&known[index].lock);
    gs_owner owner = gs_flight->owners[index];
    gs_unlock(&known[index].lock);
    if (!owner.bytes || owner.api != api || owner.type != GS_MEMORY) continue;
    *total += owner.bytes;
    size_t at = found < room ? found : room;
    for (; at && largest[at - 1].bytes < owner.bytes; at--) {
      if (at < room) largest[at] = largest[at - 1];
    }
    if (at < room) largest[at] = owner;
    found++;
  }
  return found;
}
