#include "backends/polling.h"

#include <stdlib.h>

#include "calls/trace.h"

// A poll may be stuck in the runtime.
enum { EXIT_PATIENCE_NS = 200 * 1000 * 1000 };

static atomic_bool exiting;
static atomic_int in_progress;
static _Thread_local bool polling;

bool gs_enter_runtime(void) {
  in_progress++;
  if (!exiting) return true;
  in_progress--;
  return false;
}

void gs_leave_runtime(void) { in_progress--; }

void gs_poll_backends(const gs_backend *const *backends, bool last) {
  polling = true;
  for (; *backends; backends++) {
    if (!(*backends)->poll || !gs_enter_runtime()) continue;
    (*backends)->poll(last);
    gs_leave_runtime();
  }
  polling = false;
}

bool gs_polling(void) { return polling; }

static void end_polls(void) {
  if (gs_forked || atomic_exchange(&exiting, true)) return;
  for (uint64_t deadline = gs_now() + EXIT_PATIENCE_NS; in_progress && gs_now() < deadline;) {
    nanosleep(&(struct timespec){.tv_nsec = 100 * 1000}, NULL);
  }
}

void gs_guard_exit(bool *done) {
  if (!*done) atexit(end_polls);
  *done = true;
}
