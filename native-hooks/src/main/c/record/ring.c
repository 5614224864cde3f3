#include "record/ring.h"

#include <stdalign.h>
#include <string.h>
#include <sys/mman.h>

#include "tables/pool.h"

enum { BLOCK_BYTES = 8192, BLOCK_WORDS = BLOCK_BYTES / 8 - 8, MAX_RINGS = 4096, CACHE_LINE = 64 };

// Blocks are named by their index plus one, so that 0 is none.
typedef struct {
  _Atomic uint32_t filled;  // words that the reader may take
  _Atomic uint32_t next;    // in its ring, set once the block is complete; or in the free list
  alignas(CACHE_LINE) uint64_t words[BLOCK_WORDS];
} block;

_Static_assert(sizeof(block) == BLOCK_BYTES, "block size");
_Static_assert(sizeof(gs_record) + GS_MAX_MESSAGE_BYTES <= BLOCK_WORDS * 8, "a record fits");

struct gs_ring {
  alignas(CACHE_LINE) block *writing;
  _Atomic uint64_t busy_lane;
  atomic_bool owned;

  alignas(CACHE_LINE) _Atomic uint32_t reading;  // the writer sets only the first
  uint32_t read_at;
};

static block *blocks;
static uint32_t block_count;
static gs_pool pool;

static gs_ring rings[MAX_RINGS];
static uint32_t ring_limit;
static _Atomic uint32_t rings_used;

bool gs_rings_create(size_t bytes) {
  void *memory =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) return false;
  blocks = memory;
  block_count = bytes / BLOCK_BYTES;
  // Every ring keeps its last block, so leave half of them free to circulate.
  ring_limit = block_count / 2 < MAX_RINGS ? block_count / 2 : MAX_RINGS;
  return true;
}

static block *block_of(uint32_t number) { return &blocks[number - 1]; }

static _Atomic uint32_t *link_of(uint32_t number) { return &block_of(number)->next; }

static uint32_t take_block(void) {
  uint32_t number = gs_pool_take(&pool, block_count, link_of);
  if (!number) return 0;
  atomic_store_explicit(&block_of(number)->filled, 0, memory_order_relaxed);
  atomic_store_explicit(&block_of(number)->next, 0, memory_order_relaxed);
  return number;
}

gs_ring *gs_ring_claim(void) {
  for (uint32_t i = 0; i < ring_limit; i++) {
    if (atomic_load(&rings[i].owned) || atomic_exchange(&rings[i].owned, true)) continue;
    uint32_t used = atomic_load(&rings_used);
    while (used <= i && !atomic_compare_exchange_weak(&rings_used, &used, i + 1)) continue;
    return &rings[i];
  }
  return NULL;
}

void gs_ring_release(gs_ring *ring) {
  gs_ring_set_busy(ring, 0);
  atomic_store(&ring->owned, false);
}

bool gs_ring_write(gs_ring *ring, const gs_record *record, const char *message) {
  size_t words = gs_record_words(record);
  block *target = ring->writing;
  uint32_t at = target ? atomic_load_explicit(&target->filled, memory_order_relaxed) : 0;
  if (!target || at + words > BLOCK_WORDS) {
    uint32_t number = take_block();
    if (!number) return false;
    atomic_store_explicit(target ? &target->next : &ring->reading, number, memory_order_release);
    ring->writing = target = block_of(number);
    at = 0;
  }
  uint64_t *to = &target->words[at];
  memcpy(to, record, GS_HEADER_WORDS * 8);
  to += GS_HEADER_WORDS;
  for (unsigned i = 0; i < record->field_count; i++) *to++ = record->fields[i];
  if (record->message_bytes) memcpy(to, message, record->message_bytes);
  atomic_store_explicit(&target->filled, at + words, memory_order_release);
  return true;
}

void gs_ring_set_busy(gs_ring *ring, uint64_t lane) {
  atomic_store_explicit(&ring->busy_lane, lane, memory_order_relaxed);
}

bool gs_rings_busy(uint64_t lane) {
  for (uint32_t i = 0, used = atomic_load(&rings_used); i < used; i++) {
    if (atomic_load_explicit(&rings[i].busy_lane, memory_order_relaxed) == lane) return true;
  }
  return false;
}

// The ring's oldest unread record, or NULL. Returns finished blocks to the pool.
static const uint64_t *peek(gs_ring *ring) {
  for (uint32_t number; (number = atomic_load_explicit(&ring->reading, memory_order_acquire));) {
    block *source = block_of(number);
    uint32_t next = atomic_load_explicit(&source->next, memory_order_acquire);
    if (ring->read_at < atomic_load_explicit(&source->filled, memory_order_acquire)) {
      return &source->words[ring->read_at];
    }
    if (!next) break;
    atomic_store_explicit(&ring->reading, next, memory_order_relaxed);
    ring->read_at = 0;
    gs_pool_return(&pool, number, number, link_of);
  }
  return NULL;
}

typedef struct {
  uint64_t written;
  const uint64_t *record;
  gs_ring *ring;
} candidate;

static bool offer(gs_ring *ring, uint64_t until, candidate *out) {
  const uint64_t *record = peek(ring);
  if (!record) return false;
  *out = (candidate){record[offsetof(gs_record, written) / 8], record, ring};
  return out->written <= until;
}

static void sift_down(candidate *heap, size_t count, size_t at) {
  candidate moving = heap[at];
  for (size_t child; (child = 2 * at + 1) < count; at = child) {
    if (child + 1 < count && heap[child + 1].written < heap[child].written) child++;
    if (moving.written <= heap[child].written) break;
    heap[at] = heap[child];
  }
  heap[at] = moving;
}

size_t gs_rings_drain(uint64_t *out, size_t capacity, uint64_t until) {
  static candidate heap[MAX_RINGS];  // only one thread drains
  size_t count = 0;
  for (uint32_t i = 0, used = atomic_load(&rings_used); i < used; i++) {
    count += offer(&rings[i], until, &heap[count]);
  }
  for (size_t i = count / 2; i-- > 0;) sift_down(heap, count, i);

  size_t filled = 0;
  while (count) {
    gs_record head;
    memcpy(&head, heap[0].record, 8);  // word 0 gives the length
    size_t words = gs_record_words(&head);
    if (filled + words > capacity) break;
    memcpy(out + filled, heap[0].record, words * 8);
    filled += words;
    heap[0].ring->read_at += words;
    if (!offer(heap[0].ring, until, &heap[0])) heap[0] = heap[--count];
    sift_down(heap, count, 0);
  }
  return filled;
}
