#include "backends/cuda/turns.h"

#include <sched.h>
#include <stdatomic.h>

#include "backends/streams.h"
#include "record/clock.h"

static struct stream {
  _Alignas(64) _Atomic uint64_t inside;  // the weights of the calls that have their turn
  _Atomic uint32_t intrusions;
  _Atomic uint64_t entered_at, timed_since;
} streams[GS_MAX_QUEUES + 1];

// `inside` is three counts in one word: of calls, of downloads, and of all that have ever entered.
#define DOWNLOAD (UINT64_C(1) << 20)
#define ENTRY (UINT64_C(1) << 40)
static uint64_t weight_of(const gs_cuda_turn *turn) { return turn->is_download ? DOWNLOAD : 1; }

// The sum of `inside` over the streams that wait for this one, and it for them.
static uint64_t inside_tied_streams(uint16_t queue) {
  uint64_t sum = 0;
  for (uint16_t tied = 0; (tied = gs_next_tied_queue(queue, tied));) sum += streams[tied].inside;
  return sum;
}

// Lets other threads run, unless the call that is in the way `since` then has had its time, or the
// wait that `began` then has.
static bool waits(uint64_t since, uint64_t began, uint64_t *now) {
  if ((int64_t)(*now - (since < began ? since : began)) >= GS_CUDA_PATIENCE_NS) return false;
  sched_yield();
  *now = gs_now();
  return true;
}

// Returns when the timed command began that is still in the way, or 0.
__attribute__((noinline)) static uint64_t await_timed(struct stream *stream, uint64_t began,
                                                      uint64_t *now) {
  uint64_t since;
  while ((since = stream->timed_since) && waits(since, began, now)) continue;
  return since;
}

__attribute__((noinline)) static void enter_timed(struct stream *stream, gs_cuda_turn *turn,
                                                  uint64_t now) {
  uint64_t began = now, other;
  do other = await_timed(stream, began, &now);
  while (!atomic_compare_exchange_strong(&stream->timed_since, &other, now));
  turn->timed_since = now;
  turn->intrusions = stream->intrusions;
  uint64_t others;
  while ((others = stream->inside % ENTRY) && waits(stream->entered_at, began, &now)) continue;
  stream->inside += ENTRY + weight_of(turn);
  uint64_t tied = inside_tied_streams(turn->queue);
  turn->tied_entries = (uint32_t)(tied / ENTRY);
  turn->is_crowded = (others + tied) % DOWNLOAD;
  if (stream->timed_since != turn->timed_since) stream->intrusions++;  // it was overtaken meanwhile
}

static void enter_untimed(struct stream *stream, uint64_t weight, uint64_t now) {
  atomic_store_explicit(&stream->entered_at, now, memory_order_relaxed);
  stream->inside += ENTRY + weight;
  for (uint64_t began = now; stream->timed_since;) {
    stream->inside -= weight;
    bool intrudes = await_timed(stream, began, &now);
    stream->entered_at = now;
    stream->inside += ENTRY + weight;
    if (intrudes) {
      stream->intrusions++;
      return;
    }
  }
}

void gs_cuda_take_turn(gs_cuda_turn *turn, uint16_t queue, uint64_t now, bool is_timed,
                       bool is_download) {
  *turn = (gs_cuda_turn){.queue = queue, .is_download = is_download};
  if (queue && is_timed) enter_timed(&streams[queue], turn, now);
  if (queue && !is_timed) enter_untimed(&streams[queue], weight_of(turn), now);
}

bool gs_cuda_was_disturbed(const gs_cuda_turn *turn) {
  const struct stream *stream = &streams[turn->queue];
  return turn->is_crowded || stream->timed_since != turn->timed_since ||
         stream->intrusions != turn->intrusions ||
         inside_tied_streams(turn->queue) / ENTRY != turn->tied_entries;
}

void gs_cuda_end_turn(gs_cuda_turn *turn) {
  if (!turn->queue) return;
  struct stream *stream = &streams[turn->queue];
  // It leaves first, so that the next timed command does not find it in the way.
  stream->inside -= weight_of(turn);
  if (turn->timed_since)
    atomic_compare_exchange_strong(&stream->timed_since, &turn->timed_since, 0);
}
