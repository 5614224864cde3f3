// Per-thread rings. Each is a chain of blocks with one writer and one reader, and all blocks come
// from one pool, so a busy thread can run far ahead while an idle one holds a single block.
#ifndef GPUSPAN_RECORD_RING_H
#define GPUSPAN_RECORD_RING_H

#include <stdbool.h>

#include "record/record.h"

typedef struct gs_ring gs_ring;

// Reserves address space for the pool. Memory is touched only as blocks are needed.
bool gs_rings_create(size_t bytes);

// Takes a ring that no thread owns. Returns NULL when there is none.
gs_ring *gs_ring_claim(void);

// Lets another thread continue the ring. Records not yet drained stay in it.
void gs_ring_release(gs_ring *ring);

// Copies in a record and its record->message_bytes of message. Returns false if the pool is empty.
bool gs_ring_write(gs_ring *ring, const gs_record *record, const char *message);

// Publishes the lane on whose behalf the owner is inside a call, or 0.
void gs_ring_set_busy(gs_ring *ring, uint64_t lane);
bool gs_rings_busy(uint64_t lane);

// Merges the records stamped up to `until` into `out`, and returns the words filled. A cause is
// committed before its effect is stamped, so if `until` is past, no effect precedes its cause.
size_t gs_rings_drain(uint64_t *out, size_t capacity, uint64_t until);

#endif
