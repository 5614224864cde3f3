#include "flight/holds.h"

#include "tables/lock.h"

// Polls that are further apart than this are no wait.
#define POLL_GAP_NS UINT64_C(2000000000)

_Atomic uint32_t gs_hold_count;

// The lock guards these and the file's items. An event has an item of its own, without a call.
static gs_brief_lock lock;
static const void *events[GS_MAX_HOLDS];
static uint32_t used;

static gs_hold *hold_at(uint32_t index) { return &gs_flight->holds[index]; }

static void add(const void *event, gs_hold *hold) {
  uint32_t index = 0;
  while (index < used && hold_at(index)->made_at) index++;
  if (index == GS_MAX_HOLDS) return;
  hold->check = gs_check_of(hold->made_at + hold->call + hold->from + hold->queue + hold->site);
  *hold_at(index) = *hold;
  events[index] = event;
  if (index == used) __atomic_store_n(&gs_flight->header.holds_used, ++used, __ATOMIC_RELEASE);
  gs_hold_count++;
}

static void drop(uint32_t index) {
  hold_at(index)->made_at = 0;
  events[index] = NULL;
  gs_hold_count--;
}

static bool holds(const gs_hold *hold, gs_position position) {
  return hold->made_at && hold->call &&
         (hold->call == position.call ||
          (hold->from && hold->queue == position.queue && hold->from <= position.start));
}

static void pass_on(uint32_t cause, gs_position waiter, bool and_later) {
  gs_hold hold = *hold_at(cause);
  for (uint32_t i = 0; i < used; i++) {
    if (hold_at(i)->made_at == hold.made_at && holds(hold_at(i), waiter)) return;
  }
  add(events[cause], &(gs_hold){.made_at = hold.made_at,
                                .call = waiter.call,
                                .from = and_later ? waiter.start : 0,
                                .queue = waiter.queue,
                                .site = hold.site});
}

void gs_user_event_made(const void *event, uint32_t site, uint64_t now) {
  static uint64_t latest;
  gs_lock(&lock);
  latest = now > latest ? now : latest + 1;
  add(event, &(gs_hold){.made_at = latest, .site = site});
  gs_unlock(&lock);
}

void gs_user_event_set(const void *event, uint64_t now) {
  gs_lock(&lock);
  for (uint32_t i = 0; event && i < used; i++) {
    if (events[i] != event) continue;
    gs_command_let_go((uint16_t)hold_at(i)->queue, hold_at(i)->call, hold_at(i)->made_at, now);
    drop(i);
  }
  gs_unlock(&lock);
}

// What it holds up keeps its handle: a runtime does not free an event that something waits for.
void gs_user_event_released(const void *event) {
  gs_lock(&lock);
  for (uint32_t i = 0; event && i < used; i++) {
    if (events[i] == event && !hold_at(i)->call) drop(i);
  }
  gs_unlock(&lock);
}

bool gs_hold_behind_event(gs_position waiter, bool and_later, const void *event,
                          gs_position position) {
  bool is_held = false;
  gs_lock(&lock);
  for (uint32_t i = 0; event && i < used; i++) {
    if (events[i] != event && !holds(hold_at(i), position)) continue;
    pass_on(i, waiter, and_later);
    is_held = true;
  }
  gs_unlock(&lock);
  return is_held;
}

bool gs_hold_behind_queue(gs_position waiter, bool and_later, uint16_t queue) {
  bool is_held = false;
  gs_lock(&lock);
  for (uint32_t i = 0; queue && i < used; i++) {
    if (!hold_at(i)->made_at || hold_at(i)->queue != queue) continue;
    pass_on(i, waiter, and_later);
    is_held = true;
  }
  gs_unlock(&lock);
  return is_held;
}

void gs_drop_holds(uint64_t call) {
  gs_lock(&lock);
  for (uint32_t i = 0; call && i < used; i++) {
    if (hold_at(i)->made_at && hold_at(i)->call == call) drop(i);
  }
  gs_unlock(&lock);
}

void gs_holds_polled(gs_position position, uint64_t now) {
  gs_lock(&lock);
  for (uint32_t i = 0; i < used; i++) {
    gs_hold *hold = hold_at(i);
    if (!holds(hold, position)) continue;
    if (now > hold->polled_at + POLL_GAP_NS) hold->polled_since = now;
    hold->polled_at = now;
  }
  gs_unlock(&lock);
}

bool gs_is_held(gs_position position, uint32_t *site) {
  gs_lock(&lock);
  uint32_t index = 0;
  while (index < used && !holds(hold_at(index), position)) index++;
  bool is_held = index < used;
  if (is_held) *site = hold_at(index)->site;
  gs_unlock(&lock);
  return is_held;
}
