// What native calls (trace.c) and Java calls (java_calls.c) share: the state of one OS thread.
#ifndef GPUSPAN_RECORD_THREAD_H
#define GPUSPAN_RECORD_THREAD_H

#include "record/lane.h"
#include "record/note.h"

// Returns the origin of a call that is beginning on a runtime's own thread, or 0; see adoption.h.
typedef gs_shared_origin gs_origin_finder(gs_operation operation);

typedef struct {
  gs_lane *lane;         // that of the call in progress, or NULL
  struct gs_call *call;  // the innermost native call
  gs_lane *usual_lane;
  gs_caller caller;
  gs_note note;
  gs_context context;       // see contexts.h
  struct gs_range *ranges;  // see ranges.h
  uint32_t range_count;
  gs_shared_origin adopted;
  gs_origin_finder *find_origin;
} gs_thread;

extern _Thread_local gs_thread gs_this_thread;

// Set by a back end that will no longer hear its calls return. It ends those of this thread.
extern void (*_Atomic gs_end_lost_calls)(void);

static inline void gs_check_for_lost_calls(const gs_thread *thread) {
  void (*end)(void) = thread->call ? gs_end_lost_calls : NULL;
  if (end) end();
}

// Holds the thread's own lane for an outermost call. Returns NULL if the call cannot be recorded.
gs_lane *gs_thread_hold_lane(gs_thread *thread);

// Holds a virtual thread's, by its Java id.
gs_lane *gs_hold_virtual_lane(uint64_t id);

// The lane that a virtual thread holds for a Java call in progress, or NULL.
gs_lane *gs_lane_held_by_virtual(uint64_t id);

// Whether new outermost calls are recorded. They are not once the exit has begun.
extern atomic_bool gs_recording;

#endif
