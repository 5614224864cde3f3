#include "lifecycle/collect.h"

#include <pthread.h>

#include "backends/polling.h"
#include "calls/adoption.h"
#include "calls/trace.h"
#include "interpose/detours.h"
#include "interpose/interpose.h"
#include "threads/stacks.h"

// How long device work may hold memory that new batches lack.
#define PATIENCE_WITHOUT_ROOM_NS UINT64_C(10000000000)

// How long a command that nobody will hear of may hold an entry that new ones lack.
#define PATIENCE_WITHOUT_ENTRIES_NS UINT64_C(60000000000)

#define GS_BACKEND(name) extern const gs_backend name;
#include "backends/backends.def"
#undef GS_BACKEND

#define GS_BACKEND(name) &name,
static const gs_backend *const all_backends[] = {
#include "backends/backends.def"
    NULL};

static const gs_backend *const *backends = all_backends;

static void stop_in_child(void) {
  gs_forked = true;
  gs_stop();
  gs_jvm = (gs_jvm_view){0};
  gs_bypass_wrappers();
}

bool gs_stop_in_forked_children(void) { return !pthread_atfork(NULL, NULL, stop_in_child); }

bool gs_start(unsigned layers, size_t buffer_bytes, const char *options) {
  if (!gs_flight_reserve() || !gs_settings_start(options) || !gs_batches_create(buffer_bytes) ||
      !gs_lanes_create(buffer_bytes))
    return false;
  if (!(layers & (1 << GS_API | 1 << GS_DEVICE | 1 << GS_DRIVER))) {
    while (*backends) backends++;
  }
  atomic_store(&gs_layers, layers);
  gs_recording = true;
  gs_interpose_start(backends);
  return true;
}

void gs_collect(void) {
  static uint64_t lost_before;
  gs_clock_check();
  gs_poll_backends(backends, false);
  uint64_t now = gs_now(), lost = gs_loss_total(GS_LOSS_RING_FULL);
  gs_drop_due_origins(now);
  gs_lanes_sweep(now);
  bool lacks_room = gs_blocks_ran_out() || lost != lost_before;
  if (lacks_room && now > PATIENCE_WITHOUT_ROOM_NS) {
    gs_batches_abandon(now - PATIENCE_WITHOUT_ROOM_NS);
  }
  if (now > PATIENCE_WITHOUT_ENTRIES_NS) gs_queues_make_room(now - PATIENCE_WITHOUT_ENTRIES_NS);
  lost_before = lost;
}

bool gs_wind_down(void) {
  gs_recording = false;
  gs_poll_backends(backends, false);
  return !gs_lanes_sweep(UINT64_MAX) && !gs_batches_pending();
}

void gs_collect_last(void) {
  gs_poll_backends(backends, true);
  gs_lanes_sweep(UINT64_MAX);
  gs_batches_abandon(UINT64_MAX);
  gs_batch_restart_pass();  // one that had to stop for lack of room would not reach later batches
}

void gs_stop(void) {
  gs_recording = false;
  gs_layers = 0;
}
