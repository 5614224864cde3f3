// The stretches in which no thread is making GPU calls, although the work is not over: the calls on
// either side are in the same trace, or both in none.
#ifndef GPUSPAN_PROFILE_GAPS_H
#define GPUSPAN_PROFILE_GAPS_H

#include <stdbool.h>
#include <stdint.h>

#include "record/names.h"

enum { GS_LEAST_GAP_NS = 200 * 1000 };

// For a runtime's outermost call, before it has enqueued anything and as it returns.
void gs_end_gap(uint64_t now, uint64_t trace, gs_name site);
void gs_begin_gap(uint64_t now, uint64_t trace, gs_name site, uint64_t java_thread,
                  uint32_t os_thread);

// A gap that is going on, and the thread that made the call before it.
typedef struct {
  uint64_t since, java_thread, os_thread;
} gs_gap;

// For one thread, a few times a second. A look at another's stack stops the JVM for a moment, so
// this returns true only while gaps take much of the time.
bool gs_gap_is_worth_a_look(uint64_t now, gs_gap *gap);

// Says where its thread was. That counts only if the gap ends as one.
void gs_note_sighting(uint64_t since, gs_name line, bool is_blocked);

#endif
