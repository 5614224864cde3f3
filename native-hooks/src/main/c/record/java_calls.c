#include "record/java_calls.h"

#include "record/trace.h"

// A virtual thread keeps nothing between its calls, so this remembers its lane.
static gs_lane *_Atomic virtual_lanes[1 << 13];

static gs_lane *hold_virtual_lane(uint64_t id) {
  if (!atomic_load_explicit(&gs_recording, memory_order_relaxed)) return NULL;
  gs_lane *_Atomic *slot = &virtual_lanes[id % (sizeof virtual_lanes / sizeof *virtual_lanes)];
  gs_lane *usual = atomic_load_explicit(slot, memory_order_relaxed);
  gs_lane *lane = gs_lane_hold(GS_VIRTUAL | id, usual);
  if (lane != usual) atomic_store_explicit(slot, lane, memory_order_relaxed);
  return lane;
}

// Gives the OS thread's native calls to the lane if its innermost Java call cannot move.
static void follow(gs_thread *thread, gs_lane *lane) {
  bool attached = lane->java_depth && lane->frames[lane->java_depth - 1].attached;
  thread->lane = attached ? lane : thread->call ? thread->call->lane : NULL;
}

static void pop(gs_thread *thread, gs_lane *lane, uint64_t now) {
  lane->parent = lane->frames[--lane->java_depth].parent;
  follow(thread, lane);
  if (!--lane->depth) gs_lane_release(lane, now);
}

void gs_java_unwind(gs_lane *lane) {
  for (uint32_t left = lane->java_depth; left; left--) pop(&gs_this_thread, lane, gs_now());
}

// A stack overflow can keep Java from even saying that it has lost track of its calls. But on a
// carrier, the calls may be those of another virtual thread, which is parked and will end them.
static void clear_leftover(gs_thread *thread, const gs_java_call *call) {
  uint64_t key = call->virtual_thread ? GS_VIRTUAL | call->virtual_thread : thread->os_id;
  if (gs_lane_thread(thread->lane) == key) gs_java_unwind(thread->lane);
  thread->lane = NULL;
}

gs_lane *gs_java_enter(gs_lane *lane, const gs_java_call *call, const gs_context *context) {
  gs_thread *thread = &gs_this_thread;
  if (!call->depth && thread->lane && !thread->call) clear_leftover(thread, call);
  if (!lane) lane = thread->lane;  // a native call has called back
  if (!lane) {
    lane = call->virtual_thread ? hold_virtual_lane(call->virtual_thread)
                                : gs_thread_hold_lane(thread);
    if (!lane) {
      if (gs_recording && !(call->flags & GS_CHATTY)) gs_count_loss(GS_LOSS_THREAD_LIMIT, 1);
      return NULL;
    }
    lane->context = *context;
  }
  if (lane->java_depth == GS_MAX_JAVA_DEPTH) return NULL;
  gs_java_frame *frame = &lane->frames[lane->java_depth++];
  *frame = (gs_java_frame){.id = gs_lane_next_id(lane),
                           .parent = lane->parent,
                           .start = gs_now(),
                           .name = call->name,
                           .site = call->site,
                           .kernel = call->kernel,
                           .operation = call->operation,
                           .flags = call->flags,
                           .attached = !call->may_move,
                           .too_many = gs_lane_call_is_full(lane),
                           .before = lane->counts};
  lane->parent = frame->id;
  if (!lane->depth++) lane->start = frame->start;
  follow(thread, lane);
  if (call->kernel) {  // before its uploads, so that they are timed if it is rare
    if (!lane->has_batch) gs_lane_choose_batch(lane, false);
    gs_lane_note_kernel(lane, call->kernel);
  }
  return lane;
}

void gs_java_attach(gs_lane *lane, bool attached) {
  if (attached) {
    gs_this_thread.lane = lane;
  } else {
    lane->frames[lane->java_depth - 1].attached = false;
    follow(&gs_this_thread, lane);
  }
}

bool gs_java_exit(gs_lane *lane, const gs_java_outcome *outcome) {
  const gs_java_frame *frame = &lane->frames[lane->java_depth - 1];
  unsigned flags = frame->flags | (outcome->fell_back ? GS_FELL_BACK : 0);
  if (outcome->error) flags &= ~GS_CHATTY;
  if (flags & GS_CHATTY && lane->counts.recorded == frame->before.recorded) {
    pop(&gs_this_thread, lane, frame->start);
    return false;
  }
  gs_record record;
  record.end = gs_now_since(frame->start);
  record.layer = GS_JAVA;
  record.api = 0;
  record.operation = frame->operation;
  record.flags = flags;
  record.field_count = GS_JAVA_FIELDS;
  record.message_bytes = 0;
  record.name = frame->name;
  record.error = outcome->error;
  record.id = frame->id;
  record.parent = frame->parent;
  record.start = frame->start;
  record.fields[0] =
      (uint64_t)outcome->details << 32 | (outcome->site ? outcome->site : frame->site);
  record.fields[1] = outcome->thread_id;
  record.fields[2] = outcome->thread_name;
  bool inner_failed = lane->counts.failures != frame->before.failures;
  if (!lane->has_batch) {
    gs_lane_choose_batch(lane, frame->operation == GS_COPY && flags & GS_SYNCHRONISES);
  }
  // Where no native layer sees the work, as for CUDA without CUPTI, the Java call stands for it.
  bool does_the_work = lane->counts.api_calls == frame->before.api_calls &&
                       frame->operation != GS_OTHER && !gs_this_thread.call;
  lane->counts.api_calls += does_the_work;
  gs_lane_add(lane, &record, NULL, frame->before, frame->too_many, does_the_work);
  pop(&gs_this_thread, lane, record.end);
  return inner_failed;
}
