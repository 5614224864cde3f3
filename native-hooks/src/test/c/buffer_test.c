// When the buffer is used up, what is lost counts once, and all of the memory comes back.
#include <errno.h>

#include "lifecycle/collect.h"
#include "record/settings.h"
#include "support/calls.h"

enum { BUFFER_BYTES = 64 << 10 };

static room start_small(void) {
  start_with_buffer(BUFFER_BYTES);
  return free_room();
}

static void call_numbered(int64_t number) {
  gs_call call;
  gs_begin(&call, GS_API, GS_OPENCL, GS_OTHER, GS_NAME("numbered"));
  gs_put(&call.record, &GS_QUEUE_ID, number);
  gs_end(&call);
}

static void records_without_a_block_are_counted_in_their_batch(void) {
  enum { CALLS = 1500 };
  room all = start_small();
  errno = EXDEV;
  for (int i = 0; i < CALLS; i++) call_numbered(i);
  launch_and_run("a");
  CHECK(errno == EXDEV);
  flush();
  CHECK(header_count == 1 && headers[0].spans == CALLS + 2 && !all_losses());
  CHECK(record_count && record_count < CALLS && headers[0].lost == CALLS + 2 - record_count);
  for (size_t i = 0; i < record_count; i++) CHECK(gs_get(&records[i], &GS_QUEUE_ID) == (int)i);
  CHECK(count_of(series(GS_KERNEL_DURATION, GS_OPENCL, "a")) == 1 && has_room(all));

  forget();
  launch_and_run("b");
  flush();
  CHECK(trees_are("launch(b)"));
}

static void a_message_that_does_not_fit_takes_no_blocks_with_it(void) {
  static char log[GS_MAX_MESSAGE_BYTES + 1] = {[0 ... GS_MAX_MESSAGE_BYTES - 1] = 'x'};
  room all = start_small();
  for (int i = 0; i < 10; i++) {
    gs_call call;
    gs_begin(&call, GS_API, GS_OPENCL, GS_BUILD, GS_NAME("build"));
    call.record.error = GS_NAME("CL_BUILD_PROGRAM_FAILURE");
    call.message = log;
    gs_end(&call);
  }
  flush();
  CHECK(record_count == all.words * 8 / (GS_MAX_MESSAGE_BYTES + 48) && headers[0].lost);
  CHECK(has_room(all));
}

static void calls_without_a_batch_are_counted_as_lost(void) {
  room all = start_small();
  gs_times_everything = true;
  for (size_t i = 0; i < all.batches; i++) download();
  CHECK(!all_losses());
  gs_lane *lane = enter("CL.launch", GS_LAUNCH);
  launch_and_run("a");
  leave(lane);
  CHECK(gs_loss_total(GS_LOSS_RING_FULL) == 2 && gs_loss_total(GS_LOSS_NO_PARENT) == 1);
  CHECK(count_of(series(GS_KERNEL_DURATION, GS_OPENCL, "a")) == 1);

  read_batches(0);
  CHECK(count_named("read") == all.batches && has_room(all));
  forget();
  launch_and_run("b");
  flush();
  CHECK(trees_are("launch(b)") && all_losses() == 3);
}

static void batches_that_are_left_out_need_no_drain(void) {
  room all = start_small();
  gs_set_policy(GS_OFF, 0);
  for (int i = 0; i < 10000; i++) launch_and_run("a"), download();
  CHECK(gs_spans_left_out() == 30000 && !all_losses() && has_room(all));
}

static void a_batch_that_waits_for_its_summary_holds_no_records(void) {
  room all = start_small();
  gs_lane *lane = enter_in(1, GS_SUMMARISE, "stage", GS_LAUNCH);
  for (int i = 0; i < 50; i++) launch_and_run("a");
  download();
  leave(lane);
  CHECK(has_room((room){all.batches - 1, all.words}));
  flush();
  CHECK(header_count == 1 && headers[0].totals[0].launches == 50 && has_room(all));
}

static void drain_after(int64_t ns) {
  pass_time(ns);
  gs_collect();
  read_batches(UINT64_MAX);
}

static void stuck_work_is_given_up_only_when_batches_run_out(void) {
  room all = start_small();
  for (size_t i = 0; i < all.batches; i++) launch("stuck"), download();
  drain_after(5 * SECOND);
  upload();
  drain_after(0);
  drain_after(60 * SECOND);
  CHECK(gs_batches_pending() == all.batches);
  upload();
  drain_after(0);
  CHECK(!gs_batches_pending() && spans_handed_on() == 3 * all.batches && all_losses() == 2);
  CHECK(has_room(all));
}

static void stuck_work_is_given_up_when_blocks_run_out_too(void) {
  room all = start_small();
  for (int i = 0; i < 1000; i++) launch("stuck");
  drain_after(SECOND);
  drain_after(60 * SECOND);
  CHECK(gs_batches_pending() == 1000);
  for (int i = 0; i < 10; i++) upload();
  drain_after(SECOND);
  CHECK(!gs_batches_pending() && !all_losses() && has_room(all));
}

static void untimed_work_of_a_lost_call_is_counted_as_timed_work_is(void) {
  room all = start_small();
  for (size_t i = 0; i < all.batches; i++) download();
  CHECK(!launch("untimed").start);
  CHECK(gs_loss_total(GS_LOSS_RING_FULL) == 1 && gs_loss_total(GS_LOSS_NO_PARENT) == 1);
}

int main(void) {
  RUN(records_without_a_block_are_counted_in_their_batch);
  RUN(a_message_that_does_not_fit_takes_no_blocks_with_it);
  RUN(calls_without_a_batch_are_counted_as_lost);
  RUN(batches_that_are_left_out_need_no_drain);
  RUN(a_batch_that_waits_for_its_summary_holds_no_records);
  RUN(stuck_work_is_given_up_only_when_batches_run_out);
  RUN(stuck_work_is_given_up_when_blocks_run_out_too);
  RUN(untimed_work_of_a_lost_call_is_counted_as_timed_work_is);
  return summarise_tests();
}
