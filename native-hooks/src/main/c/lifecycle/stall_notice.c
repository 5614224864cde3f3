#include "lifecycle/stall_notice.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "calls/blame.h"
#include "calls/trace.h"
#include "lifecycle/watch.h"

enum { REST_NS = 500 * 1000 * 1000, SILENT_RESTS = 3, MAX_LINES = 5, STACK_BYTES = 256 << 10 };

// Rests are counted, and not timed, so that stopping the whole process is no silence.
static atomic_int silent_rests;

void gs_watch_is_alive(void) { silent_rests = 0; }

// A Java call cannot return while the JVM is held up, so only a native one shows a stall.
static gs_entry oldest_native_call(uint32_t *index) {
  gs_entry oldest = {.start = UINT64_MAX};
  uint32_t used = gs_flight->header.sections[GS_CALLS].used;
  for (uint32_t i = 0; i < used && i < GS_STORED_CALLS + GS_UNSTORED_CALLS; i++) {
    gs_entry call = gs_flight->calls[i];
    if (call.id && !call.end && call.layer != GS_JAVA && !call.is_adopted &&
        call.start < oldest.start && call.check == gs_entry_check(&call, call.id)) {
      oldest = call;
      *index = i;
    }
  }
  return oldest;
}

static void *run(void *unused) {
  pthread_setname_np(pthread_self(), "gpuspan-stalls");
  uint64_t said = 0;
  for (int lines = 0; gs_recording;) {
    nanosleep(&(struct timespec){.tv_nsec = REST_NS}, NULL);
    if (silent_rests < SILENT_RESTS && ++silent_rests < SILENT_RESTS) continue;
    gs_tick();
    uint32_t index = 0;
    gs_entry call = oldest_native_call(&index);
    uint64_t stall_ns = gs_flight->header.stall_ns, age = gs_now() - call.start;
    if (!call.id || !stall_ns || age < stall_ns || call.id == said || lines == MAX_LINES ||
        gs_was_reported(index, call.id)) {
      continue;
    }
    char text[800];
    gs_describe_stall(&call, age, text, sizeof text);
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
