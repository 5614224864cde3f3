// The state of one OS thread, and how it or a virtual thread gets its lane.
#ifndef GPUSPAN_THREADS_THREAD_H
#define GPUSPAN_THREADS_THREAD_H

#include "threads/lane.h"
#include "threads/note.h"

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
  gs_pace pace;
} gs_thread;

extern _Thread_local gs_thread gs_this_thread;

// What the core asks the JVM about the current thread. jvm/ fills it in, once and before any
// call. A member that is NULL is something that this JVM cannot tell.
typedef struct {
  // Gives the symbols of up to `most` of the application's frames, innermost first, and their
  // number. `in_hook` is false where Java has called the core itself.
  unsigned (*frames)(gs_name *frames, unsigned most, bool in_hook);
  // Puts a frame's text in the flight recorder.
  void (*publish)(gs_name frame);
  // The Java id of the thread, or of the virtual one that it carries; or 0.
  uint64_t (*thread_id)(void);
} gs_jvm_view;

extern gs_jvm_view gs_jvm;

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

// While its lane is set aside, a virtual thread's hooks do not find it.
void gs_set_lane_aside(gs_lane *lane, bool is_aside);

// The Java id of the virtual thread that the OS thread may be carrying, or 0.
uint64_t gs_carried_thread(void);

// Whether a virtual thread has been seen, so that an OS thread may be a carrier.
extern atomic_bool gs_has_virtual_threads;

#endif
