// Enters calls in the profile, and says where the commands that they enqueue count.
#ifndef GPUSPAN_CALLS_TALLY_H
#define GPUSPAN_CALLS_TALLY_H

#include "calls/call.h"

// Draws the lot of what a call is about to enqueue, unless that is done, and may take its stack.
// So no lock of ours may be held. Without this, gs_wants_device_times draws and takes no stack.
void gs_will_enqueue(gs_call *call);

// For a command of this call, or with NULL of an unknown one; see profile/commands.h.
gs_tally gs_tally_of(gs_call *call);

// The rest is the core's own.

// Whether the lot has fallen on the call's commands. If they are timed `anyway`, they stand for
// no others.
bool gs_is_drawn(gs_call *call, bool anyway);

// The second is for while the call still has its lane, and the third follows it. A call that
// `was_java_call` stands for its Java call too.
void gs_tally_begin(const gs_call *call);
void gs_tally_end(gs_call *call, bool is_outermost_api);
void gs_tally_call(const gs_call *call, bool was_java_call);

// For the lane's innermost Java call. One that `does_the_work` counts as a command too.
void gs_tally_java_call(const gs_lane *lane, const gs_record *record, bool does_the_work);

// For a device record that has failed.
void gs_tally_failure(gs_tally tally, const gs_record *record);

#endif
