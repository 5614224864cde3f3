// A bounded, lock-free pool of the numbers 1 to `limit`, which index an array of the user's. It
// prefers numbers that were used before, so the array's pages are touched only as far as needed.
#ifndef GPUSPAN_TABLES_POOL_H
#define GPUSPAN_TABLES_POOL_H

#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>

// Reserves zeroed address space for such an array. Returns NULL if there is none.
static inline void *gs_reserve(size_t bytes) {
  void *memory =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) return NULL;
  madvise(memory, bytes, MADV_NOHUGEPAGE);  // or the first touch would cost 2 MB
  return memory;
}

// Starts empty when zeroed.
typedef struct {
  // A stack: its top, beneath a count of changes that keeps a slow thread from popping a stale one.
  _Atomic uint64_t returned;
  _Atomic uint32_t touched;
} gs_pool;

// Where an element keeps the number of the next one. It is the pool's while the element is.
typedef _Atomic uint32_t *gs_pool_link(uint32_t number);

static inline uint64_t gs_pool_with_top(uint64_t stack, uint32_t top) {
  return ((stack >> 32) + 1) << 32 | top;
}

// Returns 0 if all are taken.
static inline uint32_t gs_pool_take(gs_pool *pool, uint32_t limit, gs_pool_link *link) {
  for (uint64_t stack = pool->returned; (uint32_t)stack;) {
    uint32_t top = (uint32_t)stack, next = atomic_load_explicit(link(top), memory_order_relaxed);
    if (atomic_compare_exchange_weak(&pool->returned, &stack, gs_pool_with_top(stack, next))) {
      return top;
    }
  }
  for (uint32_t touched = pool->touched; touched < limit;) {
    if (atomic_compare_exchange_weak(&pool->touched, &touched, touched + 1)) return touched + 1;
  }
  return 0;
}

// Gives back a chain whose links lead from `first` to `last`.
static inline void gs_pool_return(gs_pool *pool, uint32_t first, uint32_t last,
                                  gs_pool_link *link) {
  uint64_t stack = pool->returned;
  do atomic_store_explicit(link(last), (uint32_t)stack, memory_order_relaxed);
  while (!atomic_compare_exchange_weak(&pool->returned, &stack, gs_pool_with_top(stack, first)));
}

#endif
