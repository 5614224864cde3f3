// Finds a `capture` command that wants this process. The command listens on a Unix socket that is
// named for the process, and the process calls it. So a JVM has no port, thread or file for this,
// and writes to no path that it is given. CaptureSocket.java is the other side.
#ifndef GPUSPAN_LIFECYCLE_CAPTURE_H
#define GPUSPAN_LIFECYCLE_CAPTURE_H

#include <stdint.h>

// For the first use of a GPU. If a command is waiting, the window opens before the first call.
void gs_capture_first_calls(void);

// The rest is for the drain thread.

// Returns a socket that never blocks, to a process of this same user; or -1.
int gs_call_capture_command(void);

// Opens the window for that command, or gives the one of the first calls its length.
void gs_begin_capture(uint64_t length_ns);

// Closes the window, if it is open.
void gs_end_capture(void);

#endif
