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

// While there are none, a launch need not look at any stream but its own.
static _Alignas(64) atomic_uint timed_turns;

#define DOWNLOAD (UINT64_C(1) << 32)
static uint64_t weight_of(const gs_cuda_turn *turn) { return turn->is_download ? DOWNLOAD : 1; }

#define EACH_TIED(tied, queue) for (uint16_t tied = 0; (tied = gs_next_tied_queue(queue, tied));)

static uint64_t later(uint64_t a, uint64_t b) { return a > b ? a : b; }

// Returns when the latest timed command began that has its turn in a tied stream, or 0.
static uint64_t timed_beside(uint16_t queue) {
  uint64_t since = 0;
  EACH_TIED(tied, queue) since = later(since, streams[tied].timed_since);
  return since;
}

static uint64_t timed_in_the_way(uint16_t queue) {
  return later(streams[queue].timed_since, timed_beside(queue));
}

static void intrude_beside(uint16_t queue) { EACH_TIED(tied, queue) streams[tied].intrusions++; }

// Returns the weights of the calls in the stream and those tied to it, and when the last came.
static uint64_t calls_in_the_way(uint16_t queue, uint64_t *entered_at) {
  uint64_t weights = streams[queue].inside;
  *entered_at = streams[queue].entered_at;
  EACH_TIED(tied, queue) {
    uint64_t its = streams[tied].inside;
    weights += its;
    if (its) *entered_at = later(*entered_at, streams[tied].entered_at);
  }
  return weights;
}

// Lets other threads run, unless the call that is in the way `since` then has had its time, or the
// wait that `began` then has.
static bool waits(uint64_t since, uint64_t began, uint64_t *now) {
  if ((int64_t)(*now - (since < began ? since : began)) >= GS_CUDA_PATIENCE_NS) return false;
  sched_yield();
  *now = gs_now();
  return true;
}

// Returns whether a timed command is still in the way.
static bool await_timed(uint16_t queue, uint64_t began, uint64_t *now) {
  uint64_t since;
  while ((since = timed_in_the_way(queue)) && waits(since, began, now)) continue;
  return since;
}

// Two that find each other in tied streams both step back, and try again.
static void claim(uint16_t queue, uint64_t began, uint64_t *now) {
  _Atomic uint64_t *since = &streams[queue].timed_since;
  while (!await_timed(queue, began, now)) {
    if (!atomic_compare_exchange_strong(since, &(uint64_t){0}, *now)) continue;
    if (!timed_beside(queue)) return;
    atomic_compare_exchange_strong(since, &(uint64_t){*now}, 0);
  }
  *since = *now;
}

__attribute__((noinline)) static void enter_timed(gs_cuda_turn *turn, uint64_t now) {
  struct stream *stream = &streams[turn->queue];
  uint64_t began = now, others, entered_at;
  timed_turns++;
  claim(turn->queue, began, &now);
  turn->timed_since = now;
  turn->intrusions = stream->intrusions;
  while ((others = calls_in_the_way(turn->queue, &entered_at)) && waits(entered_at, began, &now)) {
    continue;
  }
  turn->is_crowded = others % DOWNLOAD;
  stream->inside += weight_of(turn);
  if (stream->timed_since != turn->timed_since) stream->intrusions++;  // it was overtaken meanwhile
  if (timed_beside(turn->queue)) intrude_beside(turn->queue);
}

__attribute__((noinline)) static void give_way(uint16_t queue, uint64_t weight, uint64_t now) {
  struct stream *stream = &streams[queue];
  for (uint64_t began = now; timed_in_the_way(queue);) {
    stream->inside -= weight;
    bool intrudes = await_timed(queue, began, &now);
    stream->entered_at = now;
    stream->inside += weight;
    if (intrudes) {
      stream->intrusions++;
      intrude_beside(queue);
      return;
    }
  }
}

static void enter_untimed(uint16_t queue, uint64_t weight, uint64_t now) {
  atomic_store_explicit(&streams[queue].entered_at, now, memory_order_relaxed);
  streams[queue].inside += weight;
  if (timed_turns) give_way(queue, weight, now);
}

void gs_cuda_take_turn(gs_cuda_turn *turn, uint16_t queue, uint64_t now, bool is_timed,
                       bool is_download) {
  *turn = (gs_cuda_turn){.queue = queue, .is_download = is_download};
  if (queue && is_timed) enter_timed(turn, now);
  if (queue && !is_timed) enter_untimed(queue, weight_of(turn), now);
}

bool gs_cuda_was_disturbed(const gs_cuda_turn *turn) {
  const struct stream *stream = &streams[turn->queue];
  return turn->is_crowded || stream->timed_since != turn->timed_since ||
         stream->intrusions != turn->intrusions;
}

void gs_cuda_end_turn(gs_cuda_turn *turn) {
  if (!turn->queue) return;
  struct stream *stream = &streams[turn->queue];
  // It leaves first, so that the next timed command does not find it in the way.
  stream->inside -= weight_of(turn);
  if (!turn->timed_since) return;
  atomic_compare_exchange_strong(&stream->timed_since, &turn->timed_since, 0);
  timed_turns--;
}
