// Turns calls into the flight recorder's entries.
#ifndef GPUSPAN_THREADS_ENTRIES_H
#define GPUSPAN_THREADS_ENTRIES_H

#include "record/fields.h"
#include "threads/lane.h"

// Writes what is known of a call on this lane as it begins.
static inline void gs_entry_begin(gs_entry *entry, const gs_lane *lane, const gs_record *call) {
  gs_entry_open(entry);
  entry->parent = call->parent;
  entry->start = call->start;
  entry->trace_high = lane->context.trace_high;
  entry->trace_low = lane->context.trace_low;
  entry->span = lane->context.span;
  entry->java_thread = lane->caller.java_thread;
  entry->os_thread = lane->caller.os_thread;
  entry->thread_name = lane->caller.name;
  entry->name = call->name;
  entry->site = gs_lane_site(lane);
  entry->layer = call->layer;
  entry->api = call->api;
  entry->unused[0] = entry->unused[1] = 0;
  __builtin_memset(&entry->batch, 0, sizeof *entry - offsetof(gs_entry, batch));
  entry->operation = call->operation;
  entry->flags = call->flags;
  entry->is_adopted = lane->adopted != 0;
  gs_entry_publish(entry, call->id);
}

// Puts the call into the lane's history. Returns NULL if that has no room.
static inline gs_entry *gs_history_begin(gs_lane *lane, const gs_record *call) {
  gs_entry *entry = gs_history_next(&lane->history);
  if (entry) gs_entry_begin(entry, lane, call);
  return entry;
}

static inline void gs_entry_set_site(gs_entry *entry, gs_name site) {
  if (entry->site == site) return;
  uint64_t id = entry->id;
  gs_entry_open(entry);
  entry->site = site;
  gs_entry_publish(entry, id);
}

static inline void gs_entry_set_start(gs_entry *entry, uint64_t start) {
  uint64_t id = entry->id;
  gs_entry_open(entry);
  entry->start = start;
  gs_entry_publish(entry, id);
}

// Adds what is known by now, which for a call in progress leaves it without an end.
static inline void gs_entry_update(gs_entry *entry, gs_lane *lane, const gs_record *call) {
  if (call->layer != GS_JAVA && call->field_count) {
    bool copies = call->operation == GS_COPY;
    int64_t bytes = gs_get(call, copies ? &GS_COPY_BYTES : &GS_MEMORY_BYTES);
    entry->subject = gs_name_in(call, copies ? &GS_COPY_DIRECTION : &GS_KERNEL_NAME);
    entry->bytes = bytes > 0 ? (uint64_t)bytes : 0;
  }
  const gs_batch *batch = gs_lane_batch(lane);
  entry->batch = batch ? batch->header.id : 0;
  entry->error = call->error;
  entry->operation = call->operation;
  entry->flags = call->flags;
  __atomic_store_n(&entry->end, call->end, __ATOMIC_RELEASE);
}

static inline void gs_entry_describe(gs_entry *entry, gs_lane *lane, const gs_record *call) {
  gs_entry_begin(entry, lane, call);
  gs_entry_update(entry, lane, call);
}

#endif
