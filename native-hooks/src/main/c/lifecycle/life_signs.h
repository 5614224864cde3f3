// Tells slow from stuck: notes in the flight recorder for how long the process did not run, when
// a compiler last worked, and which queues may be behind one that moves. Outstanding.java judges by
// the same signs.
#ifndef GPUSPAN_LIFECYCLE_LIFE_SIGNS_H
#define GPUSPAN_LIFECYCLE_LIFE_SIGNS_H

#include "flight/file.h"

// Called four times a second or more, by one thread at a time, before `seen_at` advances.
void gs_note_life_signs(uint64_t now);

// Whether a call in progress has gone for the `stall` option without a sign of life.
bool gs_has_stalled(const gs_entry *call, uint64_t now);

// Copies the call at an index into the section of calls, if it is whole and in progress.
bool gs_call_in_progress(uint32_t index, gs_entry *call);
uint32_t gs_calls_used(void);

#endif
