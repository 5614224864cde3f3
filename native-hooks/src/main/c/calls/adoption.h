// Work that one thread does for another's call, as when a runtime carries out each command on a
// thread of its own. The call shares its origin, and the other thread adopts it. Its calls then lie
// beneath that call and in its batch, so they have its request, its line and its sampling decision.
// They add nothing to any total and get no device span, since the command has both already.
#ifndef GPUSPAN_CALLS_ADOPTION_H
#define GPUSPAN_CALLS_ADOPTION_H

#include "calls/call.h"

enum { GS_MAX_SHARED_ORIGINS = 1 << 17 };

// An origin lasts, and its batch waits, while anything holds it. Its number is safe to use after
// that, and with 0, which is none: the functions then do nothing.

// Shares the innermost api call in progress, which holds its origin until it ends. Returns 0 if
// there is no such call, or no room.
gs_shared_origin gs_share_origin(void);

// Returns false if the origin has gone.
bool gs_hold_origin(gs_shared_origin origin);
void gs_drop_origin(gs_shared_origin origin);

// Drops a hold after a tenth of a second, for work that is known to follow at once but whose end
// nothing tells.
void gs_drop_origin_soon(gs_shared_origin origin);

// Drops such a hold now, since nothing more can follow.
void gs_drop_origin_early(gs_shared_origin origin);

bool gs_origin_lasts(gs_shared_origin origin);

// Has this thread's outermost calls belong to the origin, for as long as that lasts, or with 0 to
// none. Returns the one that it had adopted before.
gs_shared_origin gs_adopt(gs_shared_origin origin);

// Makes this a runtime's own thread. When it begins a call without having adopted an origin, `find`
// is asked for one. If there is none, the call says that its owner is unknown.
void gs_find_origins_with(gs_origin_finder *find);

// The origin that this thread is working for, in its call or in one that it began now; or 0.
gs_shared_origin gs_current_origin(gs_operation operation);

// Adds fields to the device record of the origin's command. Those that it has already stay.
void gs_describe_command(gs_shared_origin origin, const gs_record *fields);

// The rest is the core's own.

// For the drain thread. Carries out gs_drop_origin_soon.
void gs_drop_due_origins(uint64_t now);

// For an outermost call that is beginning, on a thread that may have an origin.
void gs_begin_adopted(gs_call *call);

// Takes the place of gs_lane_add while the lane has an origin.
void gs_add_adopted(gs_call *call);

// Whether a call that was made for the origin has failed, and been counted as an error.
bool gs_origin_has_failure(gs_shared_origin origin);

void gs_put_command_fields(gs_shared_origin origin, gs_record *work);

#endif
