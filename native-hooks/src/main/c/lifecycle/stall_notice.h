// A native thread that tells of a stall when the Java watch cannot. That is no rare case: a call
// that hangs while it has a Java array pinned holds up the garbage collector, and so every thread
// that allocates. JOCL's blocking copies and Aparapi's executions pin their arrays.
// It also ticks whatever the JVM does, so a gap between ticks means that the process did not run.
#ifndef GPUSPAN_LIFECYCLE_STALL_NOTICE_H
#define GPUSPAN_LIFECYCLE_STALL_NOTICE_H

#include <stdbool.h>

void gs_start_stall_notices(void);

// Whether a native call in progress had stalled at the last tick.
bool gs_has_stalled_call(void);

// The Java watch calls this on each look, and the notice is then left to it.
void gs_watch_is_alive(void);

#endif
