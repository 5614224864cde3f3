#include "backends/streams.h"

#include "tables/handle_map.h"
#include "tables/hash.h"

// The handles that both runtimes reserve, beside NULL.
enum { LEGACY = 1, PER_THREAD = 2, LAST_RESERVED = 3 };

enum { NON_BLOCKING = 1 };

// The streams that the legacy default stream waits for.
static gs_handle_map blocking;

// By the number of the queue: its scope and which of the two it is, or 0. Reading takes no lock.
enum { IS_LEGACY = 1, IS_BLOCKING = 2, EITHER = 3 };
static _Atomic uint64_t ties[GS_MAX_QUEUES + 1];
static _Atomic uint16_t highest_queue;

__attribute__((noinline)) static uint16_t add(const gs_stream_place *place, const void *stream,
                                              uint64_t key, uint64_t label) {
  bool blocks = label == PER_THREAD || gs_handle_get(&blocking, stream);
  uint16_t queue = gs_queue_add(&(gs_queue_description){.key = key,
                                                        .scope = place->scope,
                                                        .label = label,
                                                        .device = place->device,
                                                        .api = place->api,
                                                        .in_order = stream != GS_UNKNOWN_STREAM,
                                                        .fails_late = place->api == GS_CUDA,
                                                        .is_default = !label,
                                                        .blocks = blocks});
  uint64_t side = !label ? IS_LEGACY : blocks ? IS_BLOCKING : 0;
  if (queue) ties[queue] = side ? (uintptr_t)place->scope << 2 | side : 0;
  for (uint16_t highest = highest_queue; highest < queue;) {
    if (atomic_compare_exchange_weak(&highest_queue, &highest, queue)) break;
  }
  return queue;
}

uint16_t gs_next_tied_queue(uint16_t queue, uint16_t after) {
  uint64_t own = ties[queue];
  for (uint16_t highest = own ? highest_queue : 0; after++ < highest;) {
    if (ties[after] == (own ^ EITHER)) return after;
  }
  return 0;
}

uint16_t gs_stream_queue(gs_stream_place place, const void *stream) {
  uint64_t label = (uintptr_t)stream, key = label;
  if (label <= LAST_RESERVED) {
    if (!label && place.per_thread) label = PER_THREAD;
    if (label == LEGACY) label = 0;
    key = (uintptr_t)place.scope << 7 | label * GS_MAX_APIS | place.api;
    if (label == PER_THREAD) key = gs_mix(gs_mix(key) + (uintptr_t)&gs_this_thread) >> 2;
    key |= UINT64_C(1) << 62;  // which no handle has
  }
  uint16_t queue = gs_queue_find(key);
  return queue ? queue : add(&place, stream, key, label);
}

void gs_stream_made(const void *stream, unsigned flags) {
  gs_stream_destroyed(stream);  // an earlier one may have gone with its context
  gs_handle_cache(&blocking, stream, !(flags & NON_BLOCKING), NULL);
}

void gs_stream_destroyed(const void *stream) {
  gs_handle_remove(&blocking, stream);
  uint16_t queue = gs_queue_find((uintptr_t)stream);
  ties[queue] = 0;
  gs_queue_forget(queue);
}

void gs_event_recorded(const void *event, uint16_t queue, uint64_t start) {
  gs_set_position(event, (gs_position){.start = start, .queue = queue});
}

void gs_stream_answered(uint16_t queue, uint64_t start, bool is_ready) {
  if (is_ready) {
    gs_queue_waited(queue, start, gs_now(), false);
  } else {
    gs_position_pending((gs_position){.start = start, .queue = queue}, start);
  }
}

void gs_event_answered(const void *event, bool is_ready) {
  (is_ready ? gs_position_reached : gs_position_pending)(gs_position_of(event), gs_now());
}
