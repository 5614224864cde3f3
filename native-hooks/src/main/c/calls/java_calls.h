// The Java calls above the native ones. CallWriter.java is the one caller.
#ifndef GPUSPAN_CALLS_JAVA_CALLS_H
#define GPUSPAN_CALLS_JAVA_CALLS_H

#include "calls/call.h"

// Starts a call. `lane` is what the enclosing Java call got, and the call's span counts only if
// there is none. Returns NULL, and needs no exit, if the call cannot be recorded.
gs_lane *gs_java_enter(gs_lane *lane, const gs_java_call *call);

// For the hooks; see note.h. The first returns NULL if the call cannot be recorded. The second
// follows the runtime's call, and returns false to leave the end to Java if the span may be wanted.
gs_lane *gs_java_enter_noted(gs_thread *thread, gs_layer layer, uint64_t start);
bool gs_java_exit_noted(gs_thread *thread, const gs_call *inner);

// Gives the OS thread's native calls to the innermost Java call, or takes them away from it.
void gs_java_attach(gs_lane *lane, bool attached);

// Sets the lane aside while the application is in another span than its calls began in, so that the
// next call is an outermost one. Returns false unless the innermost call is a library's method.
bool gs_java_suspend(gs_lane *lane);
void gs_java_resume(gs_lane *lane);

typedef struct {
  gs_name error, site;  // a site here replaces the first
  uint32_t details;
  bool fell_back;
} gs_java_outcome;

// Returns whether a call inside this one failed.
bool gs_java_exit(gs_lane *lane, const gs_java_outcome *outcome);

// Forgets the Java calls in progress, whose exits will not come.
void gs_java_unwind(gs_lane *lane);

#endif
