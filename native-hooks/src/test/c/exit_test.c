// The exit: what is waited for, and what is shown of work that never ends.
#include <sched.h>

#include "lifecycle/collect.h"
#include "support/calls.h"

static void the_exit_closes_open_batches_and_records_nothing_new(void) {
  start();
  upload();
  CHECK(gs_wind_down());
  launch_and_run("late");
  flush();
  CHECK(trees_are("write") && !all_losses() && !gs_spans_left_out());
}

static void the_exit_waits_for_calls_and_their_device_work(void) {
  start();
  gs_lane *lane = enter("execute", GS_LAUNCH);
  CHECK(!gs_wind_down());
  gs_origin origin = launch("a");
  leave(lane);
  CHECK(!gs_wind_down());
  run_kernel(origin, "a", 0, US);
  CHECK(gs_wind_down());
  read_batches(0);
  read_unfinished();
  CHECK(trees_are("execute(launch(a))") && headers[0].is_last && !headers[0].is_unfinished);
}

static void work_that_never_ends_is_counted_once(void) {
  start();
  room all = free_room();
  gs_origin kept = launch("kept");
  download();
  gs_set_policy(GS_OFF, 0);
  gs_slow_ns = MS;
  gs_origin left_out = launch("left_out");
  CHECK(!gs_wind_down() && gs_batches_pending() == 2);
  gs_collect_last();
  run_kernel(kept, "kept", 0, SECOND);
  run_kernel(left_out, "left_out", 0, SECOND);
  read_batches(0);
  CHECK(trees_are("launch read") && headers[0].pending == 1 && spans_handed_on() == 3);
  CHECK(gs_spans_left_out() == 2 && !all_losses() && has_room(all));
}

static void a_call_that_never_returns_still_shows_what_it_did(void) {
  start();
  gs_lane *lane = enter_in(7, GS_KEEP, "stuck", GS_LAUNCH);
  launch_and_run("a");
  gs_origin never = launch("never");
  pass_time(SECOND);
  CHECK(!gs_wind_down());
  gs_collect_last();
  read_batches(UINT64_MAX);
  CHECK(!header_count);
  read_unfinished();
  CHECK(trees_are("7>launch(a) launch") && headers[0].is_unfinished && headers[0].is_last);
  CHECK(headers[0].spans == 4 && headers[0].pending == 1 && headers[0].end == gs_now());

  run_kernel(never, "never", 0, US);
  leave(lane);
  flush();
  CHECK(header_count == 1 && !gs_spans_left_out());
}

static void an_unfinished_batch_that_is_left_out_is_only_counted(void) {
  start();
  enter_in(7, GS_UNSAMPLED, "stuck", GS_LAUNCH);
  launch_and_run("a");
  gs_collect_last();
  read_unfinished();
  CHECK(header_count == 1 && !record_count && !headers[0].verdict && headers[0].spans == 2);
}

static void an_unfinished_batch_says_which_spans_have_no_record(void) {
  start_with_buffer(64 << 10);
  enter_in(7, GS_UNSAMPLED, "stuck", GS_LAUNCH);
  launch("untimed");
  fail("bad", "CL_INVALID_VALUE");
  for (int i = 2; i < GS_MAX_CALL_SPANS + 5; i++) launch_and_run("a");
  gs_collect_last();
  read_unfinished();
  CHECK(headers[0].spans == 2 * (GS_MAX_CALL_SPANS + 5) - 1 && headers[0].untimed == 1);
  CHECK(headers[0].too_many == 10 && headers[0].lost == headers[0].spans - 11 - record_count);
}

static atomic_bool is_busy, has_been_read;

static void read_or_keep_calling(int thread) {
  if (thread) {
    gs_lane *lane = enter("busy", GS_OTHER);
    for (int i = 0; i < 100 || !has_been_read; i++, is_busy = true) launch_and_run("a");
    leave(lane);
    return;
  }
  while (!is_busy) sched_yield();
  gs_collect_last();
  read_unfinished();
  has_been_read = true;
}

static void a_batch_can_be_read_while_its_thread_writes(void) {
  start();
  on_threads(2, read_or_keep_calling);
  flush();
  CHECK(header_count == 1 && count_named("a") && count_named("launch") >= count_named("a"));
}

int main(void) {
  RUN(the_exit_closes_open_batches_and_records_nothing_new);
  RUN(the_exit_waits_for_calls_and_their_device_work);
  RUN(work_that_never_ends_is_counted_once);
  RUN(a_call_that_never_returns_still_shows_what_it_did);
  RUN(an_unfinished_batch_that_is_left_out_is_only_counted);
  RUN(an_unfinished_batch_says_which_spans_have_no_record);
  RUN(a_batch_can_be_read_while_its_thread_writes);
  return summarise_tests();
}
