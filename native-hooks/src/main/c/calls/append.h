// Adds a call to its lane's batch, and keeps the batch if the call gives a reason.
#ifndef GPUSPAN_CALLS_APPEND_H
#define GPUSPAN_CALLS_APPEND_H

#include "threads/lane.h"

// Keeps the batch for a kernel that has become rare, and notes the kernels of one that is kept.
void gs_lane_note_kernel(gs_lane *lane, gs_name kernel);

// Adds a finished call to the batch. `does_the_work` is true for just one of the calls through
// which a launch, copy or wait passes, so that it counts once.
void gs_lane_add(gs_lane *lane, gs_record *record, const char *message, gs_counts before,
                 bool too_many, bool does_the_work);

#endif
