#include "lifecycle/stall_notice.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "calls/blame.h"
#include "calls/trace.h"
#include "lifecycle/life_signs.h"
#include "lifecycle/watch.h"

enum { REST_NS = 250 * 1000 * 1000, SILENT_RESTS = 6, MAX_LINES = 5, STACK_BYTES = 256 << 10 };

// Rests are counted, and not timed, so that stopping the whole process is no silence.
static atomic_int silent_rests;

// Just after a pause of the JVM, its threads have not had the time to return from their calls.
void gs_watch_is_alive(void) {
  static _Atomic uint64_t last_look;
  uint64_t now = gs_flight->header.seen_at;
  if (now - atomic_exchange(&last_look, now) <= 4 * (uint64_t)REST_NS)
    gs_flight->header.java_ran_at = now;
  silent_rests = 0;
}

// A Java call cannot return while the JVM is held up, so only a native one shows a stall.
static gs_entry oldest_stalled_call(uint64_t now, uint32_t *index) {
  gs_entry oldest = {.start = UINT64_MAX}, call;
  for (uint32_t i = 0, used = gs_calls_used(); i < used; i++) {
    if (gs_call_in_progress(i, &call) && call.layer != GS_JAVA && !call.is_adopted &&
        call.start < oldest.start && gs_has_stalled(&call, now)) {
      oldest = call;
      *index = i;
    }
  }
  return oldest;
}

bool gs_has_stalled_call(void) {
  return gs_flight && oldest_stalled_call(gs_flight->header.seen_at, &(uint32_t){0}).id;
}

static void *run(void *unused) {
  pthread_setname_np(pthread_self(), "gpuspan-stalls");
  uint64_t said = 0;
  for (int lines = 0; gs_recording;) {
    nanosleep(&(struct timespec){.tv_nsec = REST_NS}, NULL);
    gs_tick();
    if (silent_rests < SILENT_RESTS && ++silent_rests < SILENT_RESTS) continue;
    uint32_t index = 0;
    uint64_t now = gs_flight->header.seen_at;
    gs_entry call = oldest_stalled_call(now, &index);
    if (!call.id || call.id == said || lines == MAX_LINES || gs_was_reported(index, call.id)) {
      continue;
    }
    char text[1000];
    gs_describe_stall(&call, now - call.start, text, sizeof text);
    gs_notice("stalled: %s The JVM is held up too, so there may be no span; run `status %d`.", text,
              getpid());
    said = call.id;
    lines++;
  }
  return unused;
}

// Signals belong to the JVM, so the thread takes none.
void gs_start_stall_notices(void) {
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes)) return;
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_create(&(pthread_t){0}, &attributes, run, NULL);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  pthread_attr_destroy(&attributes);
}
