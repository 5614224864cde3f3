#include "device/pending.h"

#include <limits.h>
#include <time.h>

#include "record/clock.h"
#include "tables/pool.h"

// How many unfinished commands a search passes before it stops.
typedef struct {
  unsigned in_order, otherwise;
} patience;

// A sweep looks further than other polls, so that a stuck command holds up no other for long.
static const patience AFTER_WAIT = {0, 4}, POLL = {0, 256}, SWEEP = {32, UINT_MAX},
                      ENDLESS = {UINT_MAX, UINT_MAX};

// The second is how long a thread waits for another one, which may be stuck in the runtime.
enum { SWEEP_NS = 250 * 1000 * 1000, CLAIM_NS = 200 * 1000 * 1000 };

typedef struct gs_pending_chain chain;

// Numbered from 1. Pages are touched only as the pool is used.
static struct place {
  _Alignas(64) char command[GS_PENDING_BYTES];
  _Atomic uint32_t next;
} places[GS_MAX_PENDING + 1];
static gs_pool pool;

#define LOAD(variable) atomic_load_explicit(&(variable), memory_order_relaxed)
#define STORE(variable, value) atomic_store_explicit(&(variable), value, memory_order_release)

static _Atomic uint32_t *link_of(uint32_t number) { return &places[number].next; }

uint32_t gs_pending_number(const void *command) { return (const struct place *)command - places; }

// Flattened, so that the pool calls no link_of on a launch.
__attribute__((flatten)) void *gs_pending_new(void) {
  uint32_t number = gs_pool_take(&pool, GS_MAX_PENDING, link_of);
  return number ? &places[number] : NULL;
}

void gs_pending_discard(void *command) {
  gs_pool_return(&pool, gs_pending_number(command), gs_pending_number(command), link_of);
}

void gs_pending_add(gs_pending_source *source, gs_pending_list *list, void *command) {
  if (!list->source && !atomic_exchange(&list->source, source)) {
    gs_pending_list *first = source->lists;
    do list->next = first;
    while (!atomic_compare_exchange_weak(&source->lists, &first, list));
  }
  uint32_t number = gs_pending_number(command), newest = list->newest;
  do STORE(places[number].next, newest);
  while (!atomic_compare_exchange_weak(&list->newest, &newest, number));
}

// A chain ends at its `last`, whatever that one's link holds.
static void append(chain *to, uint32_t first, uint32_t last) {
  if (!first) return;
  STORE(*(LOAD(to->first) ? link_of(to->last) : &to->first), first);
  to->last = last;
}

static uint32_t after(uint32_t number, uint32_t last) {
  return number == last ? 0 : LOAD(places[number].next);
}

// Moves the stack of new commands to the end of the running ones, oldest first.
static void take_in(gs_pending_list *list) {
  uint32_t newest = list->newest ? atomic_exchange(&list->newest, 0) : 0, reversed = 0;
  for (uint32_t number = newest, next; number; reversed = number, number = next) {
    next = LOAD(places[number].next);
    STORE(places[number].next, reversed);
  }
  append(&list->running, reversed, newest);
}

static void move_done(gs_pending_list *list, patience how_far) {
  take_in(list);
  gs_pending_source *source = list->source;
  unsigned left = list->in_order ? how_far.in_order : how_far.otherwise;
  uint32_t number = LOAD(list->running.first), last = list->running.last;
  chain kept = {0};
  for (uint32_t next; number; number = next) {
    next = after(number, last);
    bool is_done = source->is_done(&places[number], !LOAD(kept.first));
    if (!is_done && !left--) break;
    append(is_done ? &list->done : &kept, number, number);
  }
  append(&kept, number, last);
  STORE(list->running.first, LOAD(kept.first));
  list->running.last = kept.last;
}

static void finish_all(gs_pending_list *list) {
  take_in(list);
  append(&list->done, LOAD(list->running.first), list->running.last);
  STORE(list->running.first, 0);
}

static bool claim(atomic_bool *flag, uint64_t deadline) {
  while (atomic_exchange(flag, true)) {
    if (!deadline || gs_now() >= deadline) return false;
    nanosleep(&(struct timespec){.tv_nsec = 100 * 1000}, NULL);
  }
  return true;
}

// Only the last poll has a `deadline`. The writing has a flag of its own, so that meanwhile a
// thread that has waited can still note when it saw its work end.
static void collect(gs_pending_list *list, patience how_far, uint64_t deadline) {
  if (!(deadline || gs_pending_any(list)) || !claim(&list->is_writing, deadline)) return;
  gs_pending_source *source = list->source;
  if ((deadline || !source->is_closed) && claim(&list->is_checking, deadline)) {
    move_done(list, how_far);
    uint32_t first = LOAD(list->done.first), last = list->done.last;
    STORE(list->done.first, 0);
    STORE(list->is_checking, false);
    uint64_t now = first ? gs_now() : 0;
    for (uint32_t number = first; number && source->write; number = after(number, last)) {
      source->write(&places[number], now);
    }
    if (first) gs_pool_return(&pool, first, last, link_of);
  }
  STORE(list->is_writing, false);
}

void gs_pending_collect(gs_pending_list *list) { collect(list, AFTER_WAIT, 0); }

void gs_pending_collect_all(gs_pending_list *list) { collect(list, ENDLESS, 0); }

void gs_pending_check(gs_pending_source *source) {
  for (gs_pending_list *list = source->lists; list; list = list->next) {
    if (!(list->newest || list->running.first) || !claim(&list->is_checking, 0)) continue;
    if (!source->is_closed) move_done(list, AFTER_WAIT);
    STORE(list->is_checking, false);
  }
}

void gs_pending_abandon(gs_pending_list *list) {
  if (!list->source || !claim(&list->is_checking, gs_now() + CLAIM_NS)) return;
  finish_all(list);
  STORE(list->is_checking, false);
}

void gs_pending_poll(gs_pending_source *source, bool last) {
  if (last && atomic_exchange(&source->is_closed, true)) return;
  uint64_t now = gs_now();
  bool sweeps = last || now - source->last_sweep >= SWEEP_NS;
  if (sweeps) source->last_sweep = now;
  for (gs_pending_list *list = source->lists; list; list = list->next) {
    collect(list, sweeps ? SWEEP : POLL, last ? now + CLAIM_NS : 0);
  }
}

void gs_pending_reopen(gs_pending_source *source) {
  for (gs_pending_list *list = source->lists; list; list = list->next) {
    if (!claim(&list->is_checking, gs_now() + CLAIM_NS)) continue;
    finish_all(list);
    if (list->done.first) gs_pool_return(&pool, list->done.first, list->done.last, link_of);
    STORE(list->done.first, 0);
    STORE(list->is_checking, false);
  }
  source->is_closed = false;
}
