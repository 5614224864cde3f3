#include "lifecycle/watch.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "calls/trace.h"
#include "flight/owners.h"
#include "flight/texts.h"
#include "lifecycle/capture.h"
#include "lifecycle/life_signs.h"
#include "record/settings.h"

static void store(const char *path) {
  const char *problem = gs_flight_store_with_texts(path);
  // Whoever limits the size of files does not want this one, unless they have named it.
  if (problem && (*path || errno != EFBIG)) {
    gs_notice("a crash will leave no flight recorder: cannot create %s: %s",
              *path ? path : "one in /dev/shm or /tmp", problem);
  }
}

static bool stores_privately;

// Not in a forked child, which would never remove its file.
static void at_first_use(void) {
  int saved = errno;
  if (gs_recording && gs_flight->header.pid == (uint32_t)getpid()) {
    if (stores_privately) store("");
    gs_capture_first_calls();
  }
  errno = saved;
}

void gs_start_recorder(const char *path, uint64_t stall_ns) {
  if (!gs_flight_reserve()) return;
  if (path && *path) store(path);
  stores_privately = path && !*path;
  gs_on_first_use = at_first_use;
  gs_flight->header.stall_ns = stall_ns;
  gs_watches_stalls = stall_ns;
  gs_tick();
}

void gs_tick(void) {
  static pthread_mutex_t ticking = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&ticking);
  uint64_t now = gs_now();
  // The file must be known to be whole before anything else in it is touched.
  bool is_whole = gs_flight_is_whole();
  gs_note_life_signs(now);
  gs_flight_tick(now);
  pthread_mutex_unlock(&ticking);
  if (!is_whole) {
    gs_notice("the flight recorder's file has been cut short, so what it knew is lost");
  }
  if (gs_owners_ran_out) {
    GS_NOTICE_ONCE("too many lines hold GPU memory or objects; further ones are counted together");
  }
  if (gs_texts_ran_out) {
    GS_NOTICE_ONCE("the flight recorder has no room for more names, so incidents lack new lines");
  }
}

void gs_keep_stalled(bool is_command, uint32_t index, uint64_t call) {
  uint64_t batch_id = 0;
  uint32_t batch = is_command ? gs_command_batch(index, call, &batch_id) : 0;
  if (batch) gs_batch_keep_stalled(batch, batch_id);
  if (!is_command) gs_lane_keep_stalled(gs_lane_of_call(index), call);
}

bool gs_was_reported(uint32_t index, uint64_t call) {
  return gs_lane_stalled_call(gs_lane_of_call(index)) == call;
}
