#include "calls/ranges.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "record/clock.h"
#include "record/loss.h"
#include "record/settings.h"
#include "tables/handle_map.h"
#include "threads/contexts.h"

enum { MAX_DOMAIN_NAME = 100, STILL_OPEN = 1 };

typedef struct gs_range {
  const char *domain;
  uint64_t id;          // 0 if it was pushed
  uint64_t start, end;  // one that has ended stays only until its lane can be told
  uint64_t span;        // the application's, as it began

  // Where it was last written. `record` is 0 if that batch took none.
  gs_lane *lane;
  uint64_t holder, batch, record;

  uint32_t waits;
  uint8_t api, name_bytes;
  bool is_partial;  // some of it lies outside that batch, or outside the batch's span
  char name[GS_MAX_RANGE_NAME];
} gs_range;

// By id: STILL_OPEN, or the time at which another thread ended it.
static gs_handle_map started;

static pthread_key_t list_key;
static bool has_list_key;

static const void *handle_of(const gs_range *range) { return (const void *)range->id; }

static uint64_t current_span(const gs_thread *thread) {
  if (thread->lane) return thread->lane->context.span;
  uint64_t carried = gs_carried_thread();
  return carried ? gs_context_of_virtual(carried).span : thread->context.span;
}

static bool keeps_batch_open(const gs_range *range, const gs_batch *batch) {
  return batch && range->batch == batch->header.id && range->record && !range->end &&
         !range->is_partial && range->waits <= GS_MAX_RANGE_WAITS;
}

static void review_batch(const gs_thread *thread, gs_lane *lane) {
  lane->in_short_range = false;
  for (uint32_t i = 0; i < thread->range_count; i++) {
    lane->in_short_range |= keeps_batch_open(&thread->ranges[i], gs_lane_batch(lane));
  }
}

static gs_record record_of(const gs_range *range, gs_lane *lane) {
  gs_record record;
  gs_start_record(&record, GS_RANGE, range->api, GS_OTHER, 0);
  record.id = gs_lane_next_id(lane);
  record.start = range->start;
  record.end = range->end;
  return record;
}

// Ends

static void append_end(const gs_range *range, gs_lane *lane) {
  gs_batch *batch = gs_lane_batch(lane);
  if (!batch || batch->header.id != range->batch) return;
  gs_record end = record_of(range, lane);
  end.flags = GS_CHATTY;
  end.name = range->is_partial;
  end.parent = range->record;
  if (gs_chain_append(&batch->calls, &end, NULL)) return;
  // It would seem to enclose the calls that follow, so the batch must not pass for a whole one.
  gs_batch_count(&batch->header.spans, 1);
  gs_batch_count(&batch->header.lost, 1);
}

// Returns false if the lane is a virtual thread's that is busy elsewhere.
static bool write_end(gs_thread *thread, const gs_range *range) {
  gs_lane *lane = range->lane;
  if (!range->record || gs_lane_thread(lane) != range->holder) return true;
  bool in_call = thread->lane == lane;
  if (!in_call && !gs_lane_resume(lane, range->holder)) return false;
  append_end(range, lane);
  review_batch(thread, lane);
  if (!in_call) {
    // If the batch has outlasted a wait for its ranges' sake, this counts as the end of a call.
    lane->has_batch = lane->waited && !lane->awaits_download;
    gs_lane_release(lane, range->end);
  }
  return true;
}

static void forget(gs_thread *thread, gs_range *range) {
  if (range->id) gs_handle_remove(&started, handle_of(range));
  gs_range *last = &thread->ranges[--thread->range_count];
  if (range != last) memmove(range, range + 1, (last - range) * sizeof *range);
}

static void end_at(const gs_thread *thread, gs_range *range, uint64_t time) {
  range->end = time > range->start ? time : range->start;
  range->is_partial |= range->span != current_span(thread);
}

static void end_now(gs_thread *thread, gs_range *range) {
  if (range->record) end_at(thread, range, gs_now());
  if (write_end(thread, range)) forget(thread, range);
}

// Catches up with the ranges that other threads have ended, and with ends that had to wait.
static void retire_ended(gs_thread *thread) {
  for (uint32_t i = thread->range_count; i--;) {
    gs_range *range = &thread->ranges[i];
    uint64_t end = range->id && !range->end ? gs_handle_get(&started, handle_of(range)) : 0;
    if (end > STILL_OPEN) end_at(thread, range, end);
    if (range->end && write_end(thread, range)) forget(thread, range);
  }
}

static gs_range *latest_open(gs_thread *thread, const char *domain, uint64_t id) {
  for (uint32_t i = thread->range_count; i--;) {
    gs_range *range = &thread->ranges[i];
    if (range->id == id && (id || range->domain == domain) && !range->end) return range;
  }
  return NULL;
}

void gs_pop_range(const char *domain) {
  gs_thread *thread = &gs_this_thread;
  gs_range *range = latest_open(thread, domain, 0);
  if (range) end_now(thread, range);
}

void gs_end_range(uint64_t id) {
  if (gs_handle_get(&started, (const void *)id) != STILL_OPEN) return;
  gs_thread *thread = &gs_this_thread;
  gs_range *range = latest_open(thread, NULL, id);
  if (range) {
    end_now(thread, range);
  } else {
    gs_handle_put(&started, (const void *)id, gs_now());
  }
}

// Beginnings

static void free_list(void *list) {
  if (gs_forked) return;
  gs_thread *thread = &gs_this_thread;
  while (thread->range_count) forget(thread, &thread->ranges[thread->range_count - 1]);
  thread->ranges = NULL;
  free(list);
}

static void create_list_key(void) { has_list_key = !pthread_key_create(&list_key, free_list); }

__attribute__((noinline)) static bool create_list(gs_thread *thread) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  int saved = errno;
  pthread_once(&once, create_list_key);
  gs_range *list = has_list_key ? malloc(GS_MAX_OPEN_RANGES * sizeof *list) : NULL;
  if (list && !pthread_setspecific(list_key, list)) {
    thread->ranges = list;
  } else {
    free(list);
  }
  errno = saved;
  return thread->ranges;
}

// The oldest is the last of its stack to be popped, so no later pop is taken for another's.
__attribute__((cold, noinline)) static void make_room(gs_thread *thread) {
  retire_ended(thread);
  if (thread->range_count < GS_MAX_OPEN_RANGES) return;
  GS_NOTICE_ONCE("a thread has more than %d open ranges, so its oldest are no longer shown",
                 GS_MAX_OPEN_RANGES);
  gs_range *oldest = thread->ranges;
  if (!oldest->end) end_at(thread, oldest, gs_now());
  oldest->is_partial = true;
  write_end(thread, oldest);
  forget(thread, oldest);
}

// Cuts between two characters of UTF-8.
static size_t length_within(const char *text, size_t most) {
  size_t length = strnlen(text, most);
  while (length && (text[length] & 0xc0) == 0x80) length--;
  return length;
}

static void begin(gs_api api, const char *domain, const char *name, uint64_t id) {
  gs_thread *thread = &gs_this_thread;
  if (!gs_tracing(GS_RANGE) || (!thread->ranges && !create_list(thread))) return;
  if (thread->range_count == GS_MAX_OPEN_RANGES) make_room(thread);
  if (id && !gs_handle_put(&started, (const void *)id, STILL_OPEN)) {
    GS_NOTICE_ONCE("too many ranges have been started and not ended, so some are not shown");
    return;
  }
  gs_range *range = &thread->ranges[thread->range_count++];
  memset(range, 0, offsetof(gs_range, name));
  range->api = api;
  range->domain = domain;
  range->id = id;
  range->span = current_span(thread);
  if (name) memcpy(range->name, name, range->name_bytes = length_within(name, GS_MAX_RANGE_NAME));
  range->start = gs_now();
}

void gs_push_range(gs_api api, const char *domain, const char *name) {
  begin(api, domain, name, 0);
}

void gs_start_range(gs_api api, const char *domain, const char *name, uint64_t id) {
  if (id > 1) begin(api, domain, name, id);
}

// Records

static void write_beginning(gs_range *range, gs_lane *lane, gs_batch *batch) {
  range->is_partial |= range->batch || range->span != batch->header.context.span;
  range->lane = lane;
  range->holder = gs_lane_thread(lane);
  range->batch = batch->header.id;
  range->record = 0;
  gs_batch_count(&batch->header.spans, 1);
  if (gs_lane_call_is_full(lane)) {
    gs_batch_count(&batch->header.too_many, 1);
    return;
  }
  char names[GS_MAX_RANGE_NAME + 1 + MAX_DOMAIN_NAME];
  size_t domain_bytes = length_within(range->domain, MAX_DOMAIN_NAME);
  memcpy(names, range->name, range->name_bytes);
  names[range->name_bytes] = 0;
  memcpy(names + range->name_bytes + 1, range->domain, domain_bytes);
  gs_record record = record_of(range, lane);
  record.message_bytes = range->name_bytes + 1 + domain_bytes;
  if (gs_chain_append(&batch->calls, &record, names)) {
    range->record = record.id;
  } else {
    gs_batch_count(&batch->header.lost, 1);
  }
}

// Out of line, so that it adds nothing to the path of a call outside any range.
__attribute__((noinline)) void gs_add_ranges(gs_thread *thread, gs_lane *lane,
                                             const gs_record *call, bool does_the_work) {
  retire_ended(thread);
  gs_batch *batch = gs_lane_batch(lane);
  for (uint32_t i = 0; batch && i < thread->range_count; i++) {
    gs_range *range = &thread->ranges[i];
    // A carrier serves many virtual threads, and a range stays with the first that works in it.
    bool is_anothers = range->holder && range->holder != gs_lane_thread(lane);
    if (range->end || is_anothers || range->start > call->start) continue;
    if (range->batch != batch->header.id) write_beginning(range, lane, batch);
    range->waits += does_the_work && call->flags & GS_SYNCHRONISES;
  }
  review_batch(thread, lane);
}
