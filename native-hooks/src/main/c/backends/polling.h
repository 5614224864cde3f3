// Keeps gpuspan's own use of a GPU runtime out of the traces, and out of the way of exit.
#ifndef GPUSPAN_BACKENDS_POLLING_H
#define GPUSPAN_BACKENDS_POLLING_H

#include "interpose/backend.h"

// Runs each back end's poll, unless the process is exiting.
void gs_poll_backends(const gs_backend *const *backends, bool last);

// Whether this thread is inside such a poll.
bool gs_polling(void);

// Brackets any other use of a runtime that the application did not ask for. Entering fails once
// the process is exiting, and then needs no leaving.
bool gs_enter_runtime(void);
void gs_leave_runtime(void);

// Runtime.halt and native code reach exit() without a last poll, and the runtime's destructors must
// not run beneath gpuspan's calls. Call this from a poll once the runtime has started, since exit
// handlers run latest first. `done` is the back end's own, and makes it happen once.
void gs_guard_exit(bool *done);

#endif
