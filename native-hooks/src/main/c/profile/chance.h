// Chooses the commands that the profile times, and those whose stacks it takes. Each has a chance
// of 1 in 2^rarity, which is fixed before it runs, so the weighted sums have no bias.
//
// The chance is such that a thread times about 2,000 commands a second, and every command of a
// kind that has lately taken half a millisecond. Beyond a budget, stacks are 16 times rarer.
#ifndef GPUSPAN_PROFILE_CHANCE_H
#define GPUSPAN_PROFILE_CHANCE_H

#include <stdbool.h>
#include <stdint.h>

// How fast one thread enqueues. It starts zeroed.
typedef struct {
  uint64_t last_at, random;
  int32_t spacing_ns, count;
} gs_pace;

enum { GS_KIND_BITS = 9 };

typedef struct {
  uint16_t kind;  // for gs_note_duration
  uint8_t rarity, stack_rarity;
  bool is_timed, has_stack;  // one that has a stack is timed
} gs_lot;

// `what` tells kinds of command apart, and `whose` the rows of one kind.
gs_lot gs_draw_lot(gs_pace *pace, uint64_t now, uint64_t what, uint32_t whose);

void gs_note_duration(uint16_t kind, uint64_t ns);

// The first commands of each row are always timed, so that none goes without a figure. After this,
// the next ones count as the first again.
void gs_renew_first_chances(uint64_t now);

#endif
