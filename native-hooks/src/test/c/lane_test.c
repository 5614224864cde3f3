// Many threads, platform and virtual, and the lanes that they pass around.
#include <pthread.h>

#include "support/calls.h"

// With this buffer there are 32 usual lanes, and over 100 batches.
enum { BUFFER_BYTES = 256 << 10, USUAL_LANES = 32, CROWD = 80, MAX_LANES = 1 << 15 };

static void upload_once(int thread) {
  (void)thread;
  upload();
}

static void short_lived_threads_take_over_idle_lanes(void) {
  enum { THREADS = 500 };
  start_with_buffer(BUFFER_BYTES);
  for (int i = 0; i < THREADS; i++) {
    on_threads(1, upload_once);
    read_batches(0);
  }
  CHECK(gs_lanes_sweep(0) == USUAL_LANES && header_count == THREADS - USUAL_LANES);
  flush();
  CHECK(header_count == THREADS && count_named("write") == THREADS && !all_losses());
}

static pthread_barrier_t all_inside;

static void meet_inside_a_call(int thread) {
  gs_lane *lane = enter_in(thread + 1, GS_KEEP, "java", GS_OTHER);
  pthread_barrier_wait(&all_inside);
  upload();
  pthread_barrier_wait(&all_inside);
  leave(lane);
}

static void more_threads_than_the_usual_lanes_can_be_inside_calls(void) {
  start_with_buffer(BUFFER_BYTES);
  pthread_barrier_init(&all_inside, NULL, CROWD);
  on_threads(CROWD, meet_inside_a_call);
  CHECK(gs_lanes_sweep(0) == CROWD);
  flush();
  CHECK(header_count == CROWD && record_count == 2 * CROWD && !all_losses());
  for (int i = 0; i < CROWD; i++) {
    CHECK(nth("write", i)->parent == nth("java", i)->id);
    for (int j = 0; j < i; j++) {
      CHECK(headers[i].os_thread != headers[j].os_thread);
      CHECK(headers[i].context.span != headers[j].context.span);
    }
  }
}

static gs_lane *enter_virtual(uint64_t id, const char *name, bool may_move) {
  gs_java_call call = {
      .thread = id, .is_virtual = true, .name = gs_intern(name), .may_move = may_move};
  return gs_java_enter(NULL, &call);
}

static void upload_as(uint64_t id, const char *name) {
  gs_lane *lane = enter_virtual(id, name, false);
  upload();
  leave(lane);
}

static void carry_thread_1(int carrier) {
  (void)carrier;
  upload_as(1, "moved");
}

static void a_virtual_thread_keeps_its_batch_on_any_carrier(void) {
  start();
  upload_as(1, "one");
  upload_as(2, "two");
  upload();
  on_threads(1, carry_thread_1);
  flush();
  CHECK(trees_are("write | two(write) | one(write) moved(write)"));
  CHECK(headers[0].os_thread && !headers[1].os_thread && !headers[2].os_thread);
}

static gs_lane *parked;

static void resume(int carrier) {
  (void)carrier;
  gs_java_attach(parked, true);
  call("after", GS_OTHER);
  gs_java_attach(parked, false);
  leave(parked);
  CHECK(!gs_inside_call());
}

static void a_call_that_parks_has_only_the_native_calls_that_it_attaches(void) {
  start();
  parked = enter_virtual(1, "parks", true);
  gs_java_attach(parked, true);
  call("before", GS_OTHER);
  gs_java_attach(parked, false);
  CHECK(!gs_inside_call());
  call("carriers_own", GS_OTHER);
  upload_as(2, "other");
  flush();
  on_threads(1, resume);
  flush();
  CHECK(trees_are("other(write) | carriers_own | parks(before after)"));
}

static void a_call_that_parks_unannounced_is_left_to_its_own_thread(void) {
  start();
  parked = enter_virtual(1, "parks", false);
  upload();
  upload_as(2, "other");
  flush();
  on_threads(1, resume);
  flush();
  CHECK(trees_are("other(write) | parks(write after)"));
}

static void calls_that_are_forgotten_in_a_callback_orphan_no_later_call(void) {
  start();
  gs_lane *lane = enter("forgotten", GS_OTHER);
  gs_call native;
  gs_begin(&native, GS_API, GS_OPENCL, GS_OTHER, GS_NAME("calls_back"));
  gs_java_unwind(lane);
  gs_end(&native);
  upload();
  flush();
  CHECK(only("write")->parent == 0);
}

static void virtual_threads_whose_ids_collide_never_share_a_batch(void) {
  start_with_buffer(BUFFER_BYTES);
  for (uint64_t id = 1; id < 1 << 20; id += 1 << 10) {
    upload_as(id, "java");
    read_batches(0);
  }
  flush();
  CHECK(header_count == 1 << 10 && !all_losses());
  for (size_t i = 0; i < header_count; i++) CHECK(headers[i].spans == 2);
}

static void calls_beyond_the_last_lane_are_counted_as_lost(void) {
  start_with_buffer(BUFFER_BYTES);
  gs_lane *lane;
  for (int id = 1; id <= MAX_LANES; id++) CHECK((lane = enter_virtual(id, "parked", true)));
  CHECK(!enter_virtual(MAX_LANES + 1, "unseen", true));
  upload();
  CHECK(gs_loss_total(GS_LOSS_THREAD_LIMIT) == 2 && all_losses() == 2 && !gs_inside_call());
  leave(lane);
  flush();
  upload();
  flush();
  CHECK(trees_are("parked | write"));
}

int main(void) {
  RUN(short_lived_threads_take_over_idle_lanes);
  RUN(more_threads_than_the_usual_lanes_can_be_inside_calls);
  RUN(a_virtual_thread_keeps_its_batch_on_any_carrier);
  RUN(a_call_that_parks_has_only_the_native_calls_that_it_attaches);
  RUN(a_call_that_parks_unannounced_is_left_to_its_own_thread);
  RUN(calls_that_are_forgotten_in_a_callback_orphan_no_later_call);
  RUN(virtual_threads_whose_ids_collide_never_share_a_batch);
  RUN(calls_beyond_the_last_lane_are_counted_as_lost);
  return summarise_tests();
}
