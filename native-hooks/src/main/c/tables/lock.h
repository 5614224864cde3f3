// A lock for a few stores on the path of a call. It takes one atomic instruction where a mutex
// takes two, because nobody has to be woken: a thread that finds it taken gives way and tries
// again.
#ifndef GPUSPAN_TABLES_LOCK_H
#define GPUSPAN_TABLES_LOCK_H

#include <stdatomic.h>
#include <stdbool.h>

// It is free when zero.
typedef struct {
  atomic_bool is_taken;
} gs_brief_lock;

// Keeps errno.
void gs_await_lock(gs_brief_lock *lock);

static inline void gs_lock(gs_brief_lock *lock) {
  if (atomic_exchange_explicit(&lock->is_taken, true, memory_order_acquire)) gs_await_lock(lock);
}

static inline void gs_unlock(gs_brief_lock *lock) {
  atomic_store_explicit(&lock->is_taken, false, memory_order_release);
}

#endif
