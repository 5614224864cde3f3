#include "profile/gaps.h"

#include <stdatomic.h>

#include "flight/queues.h"
#include "profile/rows.h"
#include "sampling/budgets.h"

#define LOAD(variable) atomic_load_explicit(&(variable), memory_order_relaxed)
#define STORE(variable, value) atomic_store_explicit(&(variable), value, memory_order_relaxed)

enum { LONG_GAP_NS = 100 * 1000 * 1000, TELLING_SHARE = 5 };

// Threads that write it at once can mix it up, but then there is seldom a gap.
static struct {
  _Alignas(64) _Atomic uint64_t since;  // 0 once another call has begun
  _Atomic uint64_t trace, java_thread;
  _Atomic uint32_t site, os_thread;
} latest;

static _Atomic uint64_t all_ns, seen_since, seen;

void gs_begin_gap(uint64_t now, uint64_t trace, gs_name site, uint64_t java_thread,
                  uint32_t os_thread) {
  STORE(latest.trace, trace);
  STORE(latest.site, site);
  STORE(latest.java_thread, java_thread);
  STORE(latest.os_thread, os_thread);
  STORE(latest.since, now);
}

// Before its first command, a device is not waiting for the application but being set up.
__attribute__((noinline)) static void count(uint64_t since, uint64_t now, gs_name site) {
  uint16_t number = gs_row_count(GS_COMMAND_ROWS)
                        ? gs_row_for(GS_GAP_ROWS, (gs_key){{LOAD(latest.site), site}}, GS_COARSEST)
                        : 0;
  if (!number || !atomic_compare_exchange_strong(&latest.since, &since, 0)) return;
  uint64_t idle_since = gs_queues_empty_since();
  if (idle_since < since) idle_since = since;
  gs_row *row = gs_row_at(GS_GAP_ROWS, number);
  double *sums = gs_open_row(row);
  gs_add_duration(sums, now - since);
  if (idle_since < now) sums[3] += (double)(now - idle_since);
  gs_close_row(row);
  all_ns += now - since;
  if (seen_since != since) return;
  uint64_t sighting = seen;
  gs_add_to_row(GS_SIGHTING_ROWS, (gs_key){{number, (gs_name)sighting, sighting >> 32}}, 1);
}

void gs_end_gap(uint64_t now, uint64_t trace, gs_name site) {
  uint64_t since = LOAD(latest.since);
  if ((int64_t)(now - since) >= GS_LEAST_GAP_NS && since && LOAD(latest.trace) == trace) {
    count(since, now, site);
  }
  STORE(latest.since, 0);
}

bool gs_gap_is_worth_a_look(uint64_t now, gs_gap *gap) {
  static uint64_t asked_at, counted_ns, looked_at;
  static gs_spent looks;
  bool gaps_tell = (all_ns - counted_ns) * TELLING_SHARE >= now - asked_at;
  counted_ns = all_ns;
  asked_at = now;
  *gap = (gs_gap){LOAD(latest.since), LOAD(latest.java_thread), LOAD(latest.os_thread)};
  int64_t length = (int64_t)(now - gap->since);
  // After a request's last call, a long silence is only the wait for the next request.
  bool is_long = length >= LONG_GAP_NS && !LOAD(latest.trace);
  bool has_doubled = (int64_t)(looked_at - gap->since) <= length / 2;
  if (!gap->since || length < GS_LEAST_GAP_NS || !(gaps_tell || is_long) || !has_doubled ||
      !gs_row_count(GS_COMMAND_ROWS) || !gs_spend(&looks, GS_SIGHTINGS, now, 1)) {
    return false;
  }
  looked_at = now;
  return true;
}

void gs_note_sighting(uint64_t since, gs_name line, bool is_blocked) {
  if (LOAD(latest.since) != since) return;
  seen = (uint64_t)is_blocked << 32 | line;
  seen_since = since;
}
