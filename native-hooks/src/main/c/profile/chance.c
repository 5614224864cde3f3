#include "profile/chance.h"

#include <stdatomic.h>

#include "sampling/budgets.h"
#include "tables/hash.h"

enum { TIMED_BITS = 19, STACK_BITS = 23 };  // of nanoseconds
enum { MOST_RARITY = 10, SMOOTHING = 256, FIRST_TIMED = 3, ROW_BITS = 16 };

// Threads race for both, and what collides shares a place. That costs precision, never a bias.
static _Atomic uint32_t lately_ns[1 << GS_KIND_BITS];
static _Atomic uint8_t drawn[1 << ROW_BITS];

#define LOAD(variable) atomic_load_explicit(&(variable), memory_order_relaxed)
#define STORE(variable, value) atomic_store_explicit(&(variable), value, memory_order_relaxed)

static uint32_t bounded(uint64_t ns) { return ns < 1 << STACK_BITS ? ns : 1 << STACK_BITS; }

// A mean, so that the commands of a burst have the same chance as its first.
static uint32_t keep_pace(gs_pace *pace, uint64_t now) {
  int32_t change = (int32_t)bounded(now - pace->last_at) - pace->spacing_ns;
  pace->last_at = now;
  if (pace->count == SMOOTHING) return pace->spacing_ns += change / SMOOTHING;
  if (!pace->random) pace->random = now + (uintptr_t)pace;
  return pace->spacing_ns += change / ++pace->count;
}

__attribute__((noinline)) static void draw_first(gs_lot *lot, uint8_t before, uint64_t now) {
  static gs_spent stacks;
  lot->rarity = 0;
  if (!before && gs_spend(&stacks, GS_FIRST_STACKS, now, 1)) lot->stack_rarity = 0;
}

// A short run needs more stacks than its share. Whether there is room does not depend on this lot.
__attribute__((noinline)) static void draw_spare_stack(gs_lot *lot, uint64_t now) {
  static gs_spent stacks;
  if (gs_spend(&stacks, GS_SPARE_STACKS, now, 1)) lot->stack_rarity = lot->rarity;
}

gs_lot gs_draw_lot(gs_pace *pace, uint64_t now, uint64_t what, uint32_t whose) {
  gs_lot lot = {.kind = gs_scatter(what, GS_KIND_BITS)};
  uint32_t spacing = keep_pace(pace, now), lately = LOAD(lately_ns[lot.kind]);
  int bits = 31 - __builtin_clz(spacing | lately | 1 << (TIMED_BITS - MOST_RARITY));
  lot.rarity = bits < TIMED_BITS ? TIMED_BITS - bits : 0;
  lot.stack_rarity = STACK_BITS - bits;

  _Atomic uint8_t *count = &drawn[gs_scatter(what + ((uint64_t)whose << 48), ROW_BITS)];
  uint8_t before = LOAD(*count);
  if (before < FIRST_TIMED) {
    STORE(*count, before + 1);
    draw_first(&lot, before, now);
  }
  int zeros = __builtin_ctzll(gs_mix(pace->random += UINT64_C(0x9e3779b97f4a7c15)) | 1 << 16);
  lot.is_timed = zeros >= lot.rarity;
  if (lot.is_timed && lot.stack_rarity > lot.rarity) draw_spare_stack(&lot, now);
  lot.has_stack = zeros >= lot.stack_rarity;
  return lot;
}

// A maximum that fades, so that a kind with a heavy tail is timed more often.
void gs_note_duration(uint16_t kind, uint64_t ns) {
  uint32_t before = LOAD(lately_ns[kind]), now = bounded(ns);
  uint32_t next = now > before ? now : before - (before - now) / 64;
  if (next != before) STORE(lately_ns[kind], next);
}

void gs_renew_first_chances(uint64_t now) {
  static uint64_t renewed_at;
  if (now - renewed_at < GS_SECOND) return;
  renewed_at = now;
  for (int i = 0; i < 1 << ROW_BITS; i++) {
    if (LOAD(drawn[i])) STORE(drawn[i], 0);
  }
}
