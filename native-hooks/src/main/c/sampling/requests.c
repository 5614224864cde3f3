#include "sampling/requests.h"

#include <pthread.h>

#include "record/loss.h"
#include "sampling/budgets.h"
#include "sampling/policy.h"
#include "tables/handle_map.h"
#include "tables/hash.h"

// Nothing tells when a trace has ended, so a new one replaces one of the least recently used.
// A kept one counts as a minute younger: to forget that would cut a tree in two.
enum { LOCKS = 64, TICK_BITS = 20, KEPT_TICKS = 60000 };

typedef union {
  struct {
    uint32_t used;
    uint16_t spans, fate;
  };
  uint64_t word;
} request;

static gs_handle_map requests;
static struct { _Alignas(64) pthread_mutex_t mutex; } locks[LOCKS];

static const void *key_of(const gs_context *context) {
  return (const void *)(gs_mix(context->trace_low ^ gs_mix(context->trace_high)) | 2);
}

static pthread_mutex_t *lock_of(const void *key) {
  return &locks[((uintptr_t)key >> 2) % LOCKS].mutex;
}

static int64_t age(uint64_t word, uint64_t newest_word) {
  request old = {.word = word}, newest = {.word = newest_word};
  return (int64_t)(int32_t)(newest.used - old.used) - (old.fate == GS_KEEP ? KEPT_TICKS : 0);
}

static gs_trace_fate decide(uint64_t now) {
  static gs_spent summaries;
  if (gs_admit_request(now)) return GS_KEEP;
  if (gs_spend(&summaries, GS_SUMMARIES, now, 1)) return GS_SUMMARISE;
  gs_count_loss(GS_LOSS_SUMMARY_LIMIT, 1);
  return GS_OVER_LIMIT;
}

gs_trace_fate gs_request_decide(const gs_context *context, uint64_t now) {
  gs_sample_mode mode = gs_policy();
  if (mode == GS_OFF) return GS_UNSAMPLED;
  if (mode == GS_ALL || mode == GS_RATIO) return GS_KEEP;  // the application has thrown the dice
  const void *key = key_of(context);
  pthread_mutex_lock(lock_of(key));
  uint64_t before = gs_handle_get(&requests, key);
  request known = {.word = before};
  if (!before) known.fate = decide(now);
  known.used = now >> TICK_BITS;
  if (known.word != before) gs_handle_cache(&requests, key, known.word, age);
  pthread_mutex_unlock(lock_of(key));
  return known.spans == GS_MAX_REQUEST_SPANS && !gs_has_free_spans() ? GS_SUMMARISE : known.fate;
}

void gs_request_charge(const gs_context *context, uint64_t spans) {
  const void *key = key_of(context);
  pthread_mutex_lock(lock_of(key));
  request known = {.word = gs_handle_get(&requests, key)};
  if (known.word) {
    spans += known.spans;
    known.spans = spans < GS_MAX_REQUEST_SPANS ? spans : GS_MAX_REQUEST_SPANS;
    known.fate = GS_KEEP;
    gs_handle_cache(&requests, key, known.word, age);
  }
  pthread_mutex_unlock(lock_of(key));
}
