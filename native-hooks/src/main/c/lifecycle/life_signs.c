#include "lifecycle/life_signs.h"

#include <time.h>

#include "record/record.h"

enum {
  PAUSE_NS = 500 * 1000 * 1000,  // twice the longest rest between two ticks
  KEPT_PAUSES = 64,
  SAMPLE_NS = 20 * 1000 * 1000,
  LEAST_SHARE = 32,  // a thread that only wakes up to look at something uses less than 1 in this
};

uint32_t gs_calls_used(void) {
  uint32_t used = gs_flight->header.sections[GS_CALLS].used;
  return used < GS_STORED_CALLS + GS_UNSTORED_CALLS ? used : GS_STORED_CALLS + GS_UNSTORED_CALLS;
}

bool gs_call_in_progress(uint32_t index, gs_entry *call) {
  if (gs_flight->calls[index].end || !gs_flight->calls[index].id) return false;
  *call = gs_flight->calls[index];
  return call->id && !call->end && call->check == gs_entry_check(call, call->id);
}

// Goes back from now until the process has run for `stall_ns`, and sums the pauses on the way.
static uint64_t recent_pauses(uint64_t now, uint64_t stall_ns) {
  static struct { uint64_t end, length; } pauses[KEPT_PAUSES];
  static uint64_t count, last_tick;
  if (last_tick && now > last_tick + PAUSE_NS) {
    pauses[count % KEPT_PAUSES].end = now;
    pauses[count++ % KEPT_PAUSES].length = now - last_tick;
  }
  last_tick = now;
  uint64_t sum = 0;
  for (uint64_t i = count; i && count - i < KEPT_PAUSES; i--) {
    if (pauses[(i - 1) % KEPT_PAUSES].end + stall_ns + sum <= now) break;
    sum += pauses[(i - 1) % KEPT_PAUSES].length;
  }
  return sum;
}

// The clock's id is Linux's own, as pthread_getcpuclockid makes it. A virtual thread's carrier is
// not known, so the whole process stands in for it.
static uint64_t processor_time(uint32_t os_thread) {
  struct timespec time = {0};
  clock_gettime(os_thread ? (clockid_t)(~os_thread << 3 | 6) : CLOCK_PROCESS_CPUTIME_ID, &time);
  return (uint64_t)time.tv_sec * 1000000000u + (uint64_t)time.tv_nsec;
}

// All builds count together, since a runtime may let only one compile at a time.
static bool builds_have_computed(uint64_t now) {
  static struct sample { uint64_t at, ids, time; } last;
  if (now < last.at + SAMPLE_NS) return false;
  struct sample sample = {.at = now};
  gs_entry call;
  for (uint32_t i = 0, used = gs_calls_used(); i < used; i++) {
    if (!gs_call_in_progress(i, &call) || call.operation != GS_BUILD) continue;
    sample.ids += call.id;
    sample.time += processor_time(call.os_thread);
  }
  bool computed = sample.ids == last.ids && sample.time > last.time + (now - last.at) / LEAST_SHARE;
  last = sample;
  return computed;
}

void gs_note_life_signs(uint64_t now) {
  gs_flight_header *header = &gs_flight->header;
  if (!header->stall_ns) return;
  header->paused_ns = recent_pauses(now, header->stall_ns);
  if (builds_have_computed(now)) header->compiled_at = now;
  gs_order_stores();
}

static uint64_t later(uint64_t a, uint64_t b) { return a > b ? a : b; }

bool gs_has_stalled(const gs_entry *call, uint64_t now) {
  const gs_flight_header *header = &gs_flight->header;
  uint64_t alive_at = call->start;
  if (!call->queue && call->operation != GS_SYNC) alive_at = later(alive_at, header->compiled_at);
  bool waits_for_any = !call->queue || call->flags & GS_HAS_WAIT_LIST;
  uint32_t used = header->sections[GS_QUEUES].used;
  for (uint32_t i = 0; i < used && i < GS_MAX_QUEUES; i++) {
    if (waits_for_any || call->queue == i + 1) {
      alive_at = later(alive_at, gs_flight->queues[i].backlog_at);
    }
  }
  return header->stall_ns && now >= alive_at + header->stall_ns + header->paused_ns;
}
