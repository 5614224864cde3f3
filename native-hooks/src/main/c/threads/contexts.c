#include "threads/contexts.h"

#include <pthread.h>

#include "record/loss.h"
#include "tables/pool.h"
#include "threads/thread.h"

// A virtual thread has an entry only while it is in a scope. One that ends without closing its
// scope leaves the entry behind, so at the limit an older thread's gives way.
enum { BUCKETS = 1 << 18, LOCKS = 64 };

typedef struct {
  uint64_t thread;
  gs_context context;
  _Atomic uint32_t next;
} entry;

// They are numbered from 1. Pages are touched only as they are needed.
static entry entries[GS_MAX_VIRTUAL_SCOPES + 1];
static gs_pool spares;
static _Atomic uint32_t buckets[BUCKETS];
static struct { _Alignas(64) pthread_mutex_t mutex; } locks[LOCKS];

static _Atomic uint32_t *link_of(uint32_t number) { return &entries[number].next; }

// Returns the link to the thread's entry, or else the one that ends its bucket.
static _Atomic uint32_t *lock_and_find(uint64_t thread) {
  pthread_mutex_lock(&locks[thread % LOCKS].mutex);
  _Atomic uint32_t *link = &buckets[thread % BUCKETS];
  while (*link && entries[*link].thread != thread) link = link_of(*link);
  return link;
}

static uint32_t unlink_entry(_Atomic uint32_t *link) {
  uint32_t number = *link;
  if (number) *link = entries[number].next;
  return number;
}

static uint32_t add_entry(uint64_t thread) {
  _Atomic uint32_t *link = &buckets[thread % BUCKETS];
  uint32_t number = gs_pool_take(&spares, GS_MAX_VIRTUAL_SCOPES, link_of);
  if (!number) {
    GS_NOTICE_ONCE(
        "over %d virtual threads are in scopes, or ended in one; the oldest ones' GPU "
        "calls outside a java span join no request",
        GS_MAX_VIRTUAL_SCOPES);
    if (!(number = unlink_entry(link))) return 0;
  }
  while (*link) link = link_of(*link);
  entries[number].thread = thread;
  entries[number].next = 0;
  return *link = number;
}

static void unlock(uint64_t thread) { pthread_mutex_unlock(&locks[thread % LOCKS].mutex); }

void gs_set_context(uint64_t thread, bool is_virtual, const gs_context *context) {
  if (!is_virtual) {
    gs_this_thread.caller.java_thread = thread;
    gs_this_thread.context = *context;
    return;
  }
  if (!gs_has_virtual_threads) gs_has_virtual_threads = true;
  _Atomic uint32_t *link = lock_and_find(thread);
  uint32_t number = *link;
  if (context->span || context->account) {
    if (number || (number = add_entry(thread))) entries[number].context = *context;
  } else if (unlink_entry(link)) {
    gs_pool_return(&spares, number, number, link_of);
  }
  unlock(thread);
}

gs_context gs_context_of_virtual(uint64_t thread) {
  gs_context context = entries[*lock_and_find(thread)].context;
  unlock(thread);
  return context;
}
