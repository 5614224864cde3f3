#include "threads/thread.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "record/settings.h"

_Thread_local gs_thread gs_this_thread;
gs_jvm_view gs_jvm;
atomic_bool gs_has_virtual_threads;
void (*_Atomic gs_end_lost_calls)(void);

// A virtual thread keeps nothing between its calls, so this remembers its lane.
static gs_lane *_Atomic virtual_lanes[1 << 13];

static gs_lane *_Atomic *slot_of(uint64_t id) {
  return &virtual_lanes[id % (sizeof virtual_lanes / sizeof *virtual_lanes)];
}

gs_lane *gs_thread_hold_lane(gs_thread *thread) {
  if (!atomic_load_explicit(&gs_recording, memory_order_relaxed)) return NULL;
  if (!thread->caller.os_thread) thread->caller.os_thread = (uint32_t)syscall(SYS_gettid);
  gs_lane *lane = thread->usual_lane = gs_lane_hold(thread->caller.os_thread, thread->usual_lane);
  if (lane) lane->caller = thread->caller;
  return lane;
}

gs_lane *gs_hold_virtual_lane(uint64_t id) {
  if (!gs_has_virtual_threads) gs_has_virtual_threads = true;
  if (!atomic_load_explicit(&gs_recording, memory_order_relaxed)) return NULL;
  gs_lane *usual = atomic_load_explicit(slot_of(id), memory_order_relaxed);
  gs_lane *lane = gs_lane_hold(GS_VIRTUAL | id, usual);
  if (lane != usual) atomic_store_explicit(slot_of(id), lane, memory_order_relaxed);
  return lane;
}

gs_lane *gs_lane_held_by_virtual(uint64_t id) {
  gs_lane *lane = atomic_load_explicit(slot_of(id), memory_order_relaxed);
  return lane && lane->owner == (GS_VIRTUAL | id) * 2 + 1 ? lane : NULL;
}

void gs_set_lane_aside(gs_lane *lane, bool is_aside) {
  if (!(gs_lane_thread(lane) & GS_VIRTUAL)) return;
  gs_lane *_Atomic *slot = slot_of(gs_lane_thread(lane) & ~GS_VIRTUAL);
  if (is_aside) {
    atomic_compare_exchange_strong(slot, &lane, NULL);
  } else {
    *slot = lane;
  }
}

uint64_t gs_carried_thread(void) {
  uint64_t id = gs_has_virtual_threads && gs_jvm.thread_id ? gs_jvm.thread_id() : 0;
  return id == gs_this_thread.caller.java_thread ? 0 : id;
}
