#include "backends/cuda/buffers.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "backends/cuda/device_work.h"
#include "backends/cuda/libraries.h"
#include "backends/polling.h"
#include "record/settings.h"

// CUPTI keeps a buffer while any work in it is unfinished, so they are small. The odd size also
// tells ours from those of a profiler that came before.
enum { RECORD_BYTES = (64 << 10) - 40 };

typedef struct buffer {
  struct buffer *next;
  size_t filled_bytes;
  _Alignas(GS_ACTIVITY_RECORD_ALIGNMENT) uint8_t records[RECORD_BYTES];
} buffer;

// For the requests between a failure of malloc and the stop. Each is lent once.
enum { RESERVE = 64 };
static buffer reserve[RESERVE];
static atomic_uint reserve_used;

static buffer *_Atomic newest_waiting;
static atomic_int in_use, waiting;
static atomic_bool ran_out;

void gs_cuda_lend_buffer(uint8_t **records, size_t *bytes, size_t *max_records) {
  int saved_errno = errno;
  buffer *lent = malloc(sizeof *lent);
  errno = saved_errno;
  if (!lent || ++in_use > GS_CUDA_MAX_BUFFERS) ran_out = true;
  unsigned spare = lent ? RESERVE : reserve_used++;
  if (spare < RESERVE) lent = &reserve[spare];
  *records = lent ? lent->records : NULL;
  *bytes = lent ? RECORD_BYTES : 0;
  *max_records = 0;
}

// A CUPTI that has failed has also freed the names that its records point to.
static void read_and_free(buffer *filled, void (*read)(const cupti_record *record)) {
  cupti_record *record = NULL;
  while (filled->filled_bytes && !gs_cupti_has_failed &&
         !gs_nvidia.cuptiActivityGetNextRecord(filled->records, filled->filled_bytes, &record)) {
    read(record);
  }
  if ((uintptr_t)filled - (uintptr_t)reserve < sizeof reserve) return;
  free(filled);
  in_use--;
}

// This runs on any thread, the application's too, so reading is left to the drain thread. What that
// thread's own flush brings back is about to be read, however much it is.
void gs_cuda_take_buffer_back(void *context, uint32_t stream, uint8_t *records, size_t bytes,
                              size_t valid_bytes) {
  (void)context, (void)stream;
  if (gs_forked || !records || bytes != RECORD_BYTES) return;
  buffer *filled = (buffer *)(records - offsetof(buffer, records));
  filled->filled_bytes = valid_bytes;
  if (waiting >= GS_CUDA_MAX_WAITING_BUFFERS && !gs_polling()) {
    read_and_free(filled, gs_cuda_drop_device_work);
    return;
  }
  waiting++;
  filled->next = newest_waiting;
  while (!atomic_compare_exchange_weak(&newest_waiting, &filled->next, filled)) continue;
}

bool gs_cuda_buffers_ran_out(void) { return atomic_load_explicit(&ran_out, memory_order_relaxed); }

void gs_cuda_read_buffers(void (*read)(const cupti_record *record)) {
  buffer *oldest = NULL, *next;
  for (buffer *at = atomic_exchange(&newest_waiting, NULL); at; at = next) {
    next = at->next;
    at->next = oldest;
    oldest = at;
  }
  for (; oldest; oldest = next) {
    next = oldest->next;
    waiting--;
    read_and_free(oldest, read);
  }
}
