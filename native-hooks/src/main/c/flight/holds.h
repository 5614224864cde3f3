// The user events that have not been set, and the calls and commands that each holds up, directly
// or through other commands. Without room, a hang is blamed on the command instead.
#ifndef GPUSPAN_FLIGHT_HOLDS_H
#define GPUSPAN_FLIGHT_HOLDS_H

#include <stdatomic.h>

#include "flight/queues.h"

// While this is 0, as in most programs, none of the rest needs to be called.
extern _Atomic uint32_t gs_hold_count;

static inline bool gs_any_holds(void) {
  return atomic_load_explicit(&gs_hold_count, memory_order_relaxed);
}

void gs_user_event_made(const void *event, uint32_t site, uint64_t now);
void gs_user_event_set(const void *event, uint64_t now);

// The application has let go of it, so what it holds up stays so for good.
void gs_user_event_released(const void *event);

// Says that the call at `waiter` waits for an event, which is a user's or has a `position`, or
// for all of a queue. With `and_later`, so does the rest of its own queue. Returns whether it is
// held up.
bool gs_hold_behind_event(gs_position waiter, bool and_later, const void *event,
                          gs_position position);
bool gs_hold_behind_queue(gs_position waiter, bool and_later, uint16_t queue);

// For a wait that has returned, or an enqueue that has failed.
void gs_drop_holds(uint64_t call);

// The application has asked whether the command has finished.
void gs_holds_polled(gs_position position, uint64_t now);

// Whether a user event holds up the call or command, and if so the line that made it.
bool gs_is_held(gs_position position, uint32_t *site);

#endif
