// Keeps other threads' work from landing between the two events of a timed command. The calls that
// enqueue into its stream wait for it, and it for them. The driver takes them in turn anyway.
//
// A call can block, perhaps for something that a waiting thread has yet to do. So nobody waits
// longer than GS_CUDA_PATIENCE_NS, and a command then learns that it was disturbed.
//
// Work in the legacy stream also lands between those of a blocking stream, and the other way round.
// So such calls take turns too.
#ifndef GPUSPAN_CUDA_TURNS_H
#define GPUSPAN_CUDA_TURNS_H

#include <stdbool.h>
#include <stdint.h>

enum { GS_CUDA_PATIENCE_NS = 500 * 1000 };

// All zeros is no turn, as is one in queue 0.
typedef struct {
  uint64_t timed_since;  // 0 unless it is timed
  uint32_t intrusions;
  uint16_t queue;
  bool is_download;
  bool is_crowded;  // it went ahead of a call that may still enqueue, even in front of it
} gs_cuda_turn;

// A blocking download puts its work into the stream at once, and spends the rest of its call
// waiting.
void gs_cuda_take_turn(gs_cuda_turn *turn, uint16_t queue, uint64_t now, bool is_timed,
                       bool is_download);

// Ask once the second event has been recorded.
bool gs_cuda_was_disturbed(const gs_cuda_turn *turn);

void gs_cuda_end_turn(gs_cuda_turn *turn);

#endif
