#include "metrics/busy.h"

#include <string.h>

#include "tables/lock.h"

enum { DEVICES = 64, PIECES = 256 };

// Pieces are in order and apart. One that has been merged from several is only partly busy.
typedef struct {
  uint64_t start, end, busy;
} piece;

typedef struct {
  _Alignas(64) _Atomic uint64_t key;
  gs_brief_lock lock;
  size_t count;
  piece pieces[PIECES];
} timeline;

static timeline timelines[DEVICES];

static timeline *timeline_of(uint64_t key) {
  for (timeline *line = timelines; line < timelines + DEVICES; line++) {
    uint64_t found = atomic_load_explicit(&line->key, memory_order_relaxed);
    if (!found && atomic_compare_exchange_strong(&line->key, &found, key)) return line;
    if (found == key) return line;
  }
  return NULL;
}

static void merge_older_half(timeline *line) {
  piece *all = line->pieces;
  for (size_t i = 0; i < PIECES / 4; i++) {
    all[i] = (piece){all[2 * i].start, all[2 * i + 1].end, all[2 * i].busy + all[2 * i + 1].busy};
  }
  memmove(all + PIECES / 4, all + PIECES / 2, PIECES / 2 * sizeof *all);
  line->count -= PIECES / 4;
}

static uint64_t busy_within(piece old, uint64_t start, uint64_t end) {
  uint64_t overlap = (old.end < end ? old.end : end) - (old.start > start ? old.start : start);
  return (uint64_t)((unsigned __int128)old.busy * overlap / (old.end - old.start));
}

static uint64_t add(timeline *line, uint64_t start, uint64_t end) {
  if (line->count == PIECES) merge_older_half(line);
  piece *all = line->pieces, merged = {start, end, 0};
  size_t after = line->count;
  while (after && all[after - 1].start >= end) after--;
  size_t first = after;
  uint64_t added = end - start;
  while (first && all[first - 1].end > start) {
    piece old = all[--first];
    added -= busy_within(old, start, end);
    merged.busy += old.busy;
    if (old.start < merged.start) merged.start = old.start;
    if (old.end > merged.end) merged.end = old.end;
  }
  merged.busy += added;
  memmove(all + first + 1, all + after, (line->count - after) * sizeof *all);
  all[first] = merged;
  line->count += first + 1 - after;
  return added;
}

uint64_t gs_add_busy_time(gs_api api, gs_name device, uint64_t start, uint64_t end) {
  timeline *line = end > start ? timeline_of((uint64_t)api << 32 | device) : NULL;
  if (!line) return 0;
  gs_lock(&line->lock);
  uint64_t added = add(line, start, end);
  gs_unlock(&line->lock);
  return added;
}
