#include "metrics/contention.h"

#include "tables/lock.h"

// One party's work makes one stretch as long as it keeps the device busy.
enum { STRETCHES = 256, JOINED_NS = 20 * 1000 };

static struct stretch {
  uint64_t start, end;
  uint64_t latest_end;  // of this and all before it
  gs_name device;
  uint16_t party;
} stretches[STRETCHES];
static uint64_t count;
static gs_brief_lock lock;

static uint64_t later(uint64_t a, uint64_t b) { return a > b ? a : b; }

// It goes back in time, so that others' work which overlaps counts once.
static uint64_t others_within(gs_name device, uint16_t party, uint64_t from, uint64_t until) {
  uint64_t ns = 0;
  for (uint64_t age = 1; age <= count && age <= STRETCHES && until > from; age++) {
    const struct stretch *other = &stretches[(count - age) % STRETCHES];
    if (other->latest_end <= from) break;
    uint64_t start = later(other->start, from), end = other->end < until ? other->end : until;
    if (other->device != device || other->party == party || end <= start) continue;
    ns += end - start;
    until = start;
  }
  return ns;
}

uint64_t gs_add_contender(const gs_record *work, gs_name device, uint16_t party, uint64_t wait_ns) {
  gs_lock(&lock);
  uint64_t ns = others_within(device, party, work->start - wait_ns, work->start);
  struct stretch *last = &stretches[(count - 1) % STRETCHES];
  uint64_t latest_end = later(last->latest_end, work->end);
  if (last->device != device || last->party != party || work->start - last->end > JOINED_NS) {
    last = &stretches[count++ % STRETCHES];
    *last = (struct stretch){.start = work->start, .device = device, .party = party};
  }
  last->end = work->end;
  last->latest_end = latest_end;
  gs_unlock(&lock);
  return ns;
}
