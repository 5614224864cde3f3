// Where batches begin and end, and how they reach the drain thread. See docs/sampling.md.
#include "lifecycle/collect.h"
#include "support/calls.h"

// A round of the drain thread, which closes only the batches that are due.
static void drain_after(int64_t ns) {
  pass_time(ns);
  gs_collect();
  read_batches(0);
}

static void a_batch_runs_from_upload_to_download_even_past_a_wait(void) {
  start();
  for (int i = 0; i < 2; i++) {
    upload();
    gs_lane *lane = enter("CL.launch", GS_LAUNCH);
    launch_and_run(i ? "b" : "a");
    leave(lane);
    finish(0);
    download();
    download();
  }
  flush();
  CHECK(
      trees_are("write CL.launch(launch(a)) finish read read | "
                "write CL.launch(launch(b)) finish read read"));
  CHECK(headers[0].spans == 7 && headers[0].is_last && headers[0].verdict == GS_SAMPLED);
}

static void a_blocking_download_ends_its_batch_at_once(void) {
  start();
  launch_and_run("a");
  download();
  read_batches(0);
  CHECK(trees_are("launch(a) read"));
}

static void a_wait_ends_its_batch_at_once_if_no_download_is_due(void) {
  start();
  upload();
  finish(0);
  launch_and_run("a");
  gs_call read;
  gs_begin(&read, GS_API, GS_OPENCL, GS_COPY, GS_NAME("async_read"));
  gs_put(&read.record, &GS_COPY_DIRECTION, GS_DEVICE_TO_HOST);
  gs_end(&read);
  finish(0);
  read_batches(0);
  CHECK(trees_are("write finish | launch(a) async_read finish"));
}

static void only_downloads_stay_after_a_wait(void) {
  start();
  launch_and_run("a");
  finish(0);
  launch_and_run("b");
  finish(0);
  call("free", GS_FREE);
  download();
  launch_and_run("c");
  finish(0);
  finish(0);
  flush();
  CHECK(trees_are("launch(a) finish | launch(b) finish | free read | launch(c) finish | finish"));
}

// A hook asks for device times before it has put the copy's direction.
static void copy_of_unknown_direction(const char *name, unsigned flags, gs_name direction) {
  gs_call call;
  gs_begin(&call, GS_API, GS_OPENCL, GS_COPY, gs_intern(name));
  call.record.flags = flags;
  CHECK(gs_wants_device_times(&call));
  gs_put(&call.record, &GS_COPY_DIRECTION, direction);
  gs_end(&call);
}

static void the_native_call_says_whether_a_java_copy_is_a_download(void) {
  start();
  launch_and_run("a");
  finish(0);
  gs_lane *lane = enter("CL.read", GS_COPY);
  copy_of_unknown_direction("read", 0, GS_DEVICE_TO_HOST);
  leave(lane);
  lane = enter("CL.write", GS_COPY);
  copy_of_unknown_direction("write", GS_NO_DOWNLOAD, GS_HOST_TO_DEVICE);
  leave(lane);
  flush();
  CHECK(trees_are("launch(a) finish CL.read(read) | CL.write(write)"));
}

static void java_alone(const char *name, gs_operation operation, unsigned flags) {
  gs_java_call call = {.name = gs_intern(name), .operation = operation, .flags = flags};
  leave(gs_java_enter(NULL, &call));
}

static void java_calls_make_batches_without_native_ones(void) {
  start();
  for (int i = 0; i < 2; i++) {
    java_alone("up", GS_COPY, 0);
    java_alone("run", GS_LAUNCH, 0);
    java_alone("wait", GS_SYNC, GS_SYNCHRONISES);
    java_alone("quiet", GS_OTHER, GS_CHATTY);
    java_alone("down", GS_COPY, GS_SYNCHRONISES);
  }
  flush();
  CHECK(trees_are("up run wait down | up run wait down"));
  CHECK(headers[0].totals[0].launches == 1 && headers[0].totals[0].copies == 2);
}

static void waits_inside_a_java_call_do_not_split_it(void) {
  start();
  gs_lane *lane = enter("execute", GS_LAUNCH);
  for (int i = 0; i < 2; i++) launch_and_run("a"), download();
  leave(lane);
  read_batches(0);
  CHECK(trees_are("execute(launch(a) read launch(a) read)"));
}

static gs_origin launch_in(uint64_t span, const char *kernel) {
  gs_lane *lane = enter_in(span, GS_KEEP, "CL.launch", GS_LAUNCH);
  gs_origin origin = launch(kernel);
  leave(lane);
  return origin;
}

static void work_joins_the_applications_span_and_leaves_it_with_the_call(void) {
  start();
  gs_origin first = launch_in(7, "a"), second = launch_in(8, "b"), third = launch_in(8, "c");
  upload();
  run_kernel(third, "c", 0, US);
  run_kernel(second, "b", 0, US);
  run_kernel(first, "a", 0, US);
  flush();
  CHECK(trees_are("7>CL.launch(launch(a)) | 8>CL.launch(launch(b)) CL.launch(launch(c)) | write"));
  CHECK(headers[1].context.trace_high == TRACE_HIGH && headers[1].context.trace_low == TRACE_LOW);
  CHECK(!headers[2].context.trace_high && !headers[2].context.trace_low);
  CHECK(headers[2].context.fate == GS_NO_TRACE);
}

static void a_quiet_thread_loses_its_batch_after_a_second(void) {
  start();
  upload();
  drain_after(SECOND - 1);
  CHECK(!header_count && gs_lanes_sweep(gs_now()) == 1);
  upload();
  drain_after(SECOND - 1);
  CHECK(!header_count);
  drain_after(1);
  CHECK(trees_are("write write") && gs_lanes_sweep(gs_now()) == 0);
}

static void a_download_is_awaited_for_a_tenth_of_a_second(void) {
  start();
  launch_and_run("a");
  finish(0);
  drain_after(100 * MS - 1);
  CHECK(!header_count);
  drain_after(1);
  download();
  flush();
  CHECK(trees_are("launch(a) finish | read"));
}

static void a_thread_inside_a_long_call_keeps_its_batch_open(void) {
  start();
  upload();
  gs_lane *lane = enter("CL.finish", GS_SYNC);
  drain_after(2 * SECOND);
  CHECK(!header_count);
  finish(0);
  leave(lane);
  read_batches(0);
  CHECK(trees_are("write CL.finish(finish)"));
}

static void a_batch_takes_no_call_after_ten_seconds(void) {
  start();
  call("first", GS_OTHER);
  pass_time(10 * SECOND - 1);
  call("second", GS_OTHER);
  pass_time(1);
  call("third", GS_OTHER);
  flush();
  CHECK(trees_are("first second | third") && headers[0].end == headers[1].start - 1);
}

static void a_batch_ends_at_2000_spans_with_its_device_work(void) {
  start();
  for (int i = 0; i < GS_MAX_BATCH_SPANS; i++) call("call", GS_OTHER);
  for (int i = 0; i < GS_MAX_BATCH_SPANS / 2; i++) launch_and_run("a");
  read_batches(0);
  CHECK(header_count == 2 && count_named("a") == GS_MAX_BATCH_SPANS / 2);
  CHECK(headers[0].spans == GS_MAX_BATCH_SPANS && headers[1].spans == GS_MAX_BATCH_SPANS);
}

static void device_work_may_finish_before_its_call_returns(void) {
  start();
  gs_call copy;
  gs_origin origin;
  gs_begin(&copy, GS_API, GS_HIP, GS_COPY, GS_NAME("memcpy"));
  CHECK(gs_expect_device_work(&origin));
  run_kernel(origin, "copy", 0, US);
  copy.record.flags = GS_SYNCHRONISES;
  gs_end(&copy);
  read_batches(0);
  CHECK(trees_are("memcpy(copy)") && headers[0].is_last);
}

static void late_device_work_holds_up_nothing_and_still_finds_its_call(void) {
  start();
  uint64_t began = gs_now();
  gs_origin late = launch("a"), later = launch("b"), never = launch("c");
  download();
  upload();
  finish(0);
  read_batches(began);
  CHECK(trees_are("write finish") && gs_batches_pending() == 3);

  forget();
  read_batches(began + 1);
  read_batches(began + 1);
  CHECK(header_count == 1 && !headers[0].is_last && headers[0].pending == 3);
  run_kernel(late, "a", 0, US);
  read_batches(began + 1);
  CHECK(header_count == 2 && !headers[1].is_last && headers[1].sent_words);
  run_kernel(later, "b", SECOND, MS);
  gs_settle(&never);
  read_batches(0);
  CHECK(trees_are("launch(a) launch(b) launch read") && header_count == 3);
  CHECK(headers[2].is_last && headers[2].spans == 6 && headers[2].end == began + SECOND + MS);
}

static void work_of_unknown_length_is_awaited_until_it_is_settled(void) {
  start();
  gs_origin graph = launch("graph");
  download();
  for (int i = 0; i < 3; i++) {
    gs_record node;
    gs_device_record(&node, &graph, GS_CUDA, GS_LAUNCH, GS_NAME("node"));
    node.flags = GS_MORE_FOLLOWS;
    gs_write(&graph, &node);
  }
  read_batches(0);
  CHECK(!header_count);
  gs_settle(&graph);
  read_batches(0);
  CHECK(trees_are("launch(node node node) read") && headers[0].spans == 5);
}

static void work_that_outlives_its_batch_joins_no_other(void) {
  start();
  gs_origin stale = launch("stale");
  download();
  gs_batches_abandon(gs_now());
  CHECK(gs_batches_pending() == 1);
  gs_batches_abandon(gs_now() + 1);
  read_batches(0);
  CHECK(headers[0].is_last && headers[0].pending == 1);

  forget();
  gs_origin fresh = launch("fresh");
  CHECK(fresh.batch == stale.batch);
  run_kernel(stale, "stale", 0, US);
  run_kernel(fresh, "fresh", 0, US);
  flush();
  CHECK(trees_are("launch(fresh)") && !all_losses());
}

static void one_call_holds_10000_spans_and_their_device_work(void) {
  enum { EXCESS = 5, LAUNCHES = GS_MAX_CALL_SPANS + EXCESS };
  static gs_origin running[LAUNCHES];
  start();
  upload();
  gs_lane *lane = enter("huge", GS_OTHER);
  for (int i = 0; i < LAUNCHES; i++) running[i] = launch("a");
  for (int i = 0; i < LAUNCHES; i++) run_kernel(running[i], "a", 0, US);
  leave(lane);
  read_batches(0);

  CHECK(header_count == 1 && only("huge") && headers[0].too_many == 2 * EXCESS);
  CHECK(count_named("launch") == GS_MAX_CALL_SPANS && count_named("a") == GS_MAX_CALL_SPANS);
  const gs_totals *shown = &headers[0].totals[0], *excess = &headers[0].totals[1];
  CHECK(shown->launches == GS_MAX_CALL_SPANS && shown->device_ns == GS_MAX_CALL_SPANS * US);
  CHECK(excess->launches == EXCESS && excess->device_ns == EXCESS * US && excess->timed == EXCESS);
  CHECK(count_of(series(GS_KERNEL_DURATION, GS_OPENCL, "a")) == LAUNCHES);

  forget();
  launch_and_run("b");
  flush();
  CHECK(trees_are("launch(b)"));
}

static void past_that_limit_a_few_failures_are_recorded_with_their_parents(void) {
  start();
  gs_lane *lane = enter("huge", GS_OTHER);
  for (int i = 0; i < GS_MAX_CALL_SPANS + 5; i++) call("call", GS_OTHER);
  for (int i = 0; i < 60; i++) {
    gs_call outer;
    gs_begin(&outer, GS_API, GS_HIP, GS_OTHER, GS_NAME("parent"));
    fail("bad", "EINVAL");
    gs_end(&outer);
  }
  leave(lane);
  read_batches(0);
  CHECK(count_named("bad") == 50 && count_named("parent") == 50 && headers[0].too_many == 25);
  CHECK(nth("bad", 49)->parent == nth("parent", 49)->id);
}

static void the_counts_of_a_call_that_runs_for_hours_pass_32_bits(void) {
  start();
  gs_lane *lane = enter("huge", GS_OTHER);
  for (int i = 0; i < GS_MAX_CALL_SPANS; i++) call("call", GS_OTHER);
  gs_batch *batch = lane->batch;
  batch->promised = batch->device.settled = UINT32_MAX;
  batch->device.spans = batch->device.too_many = UINT32_MAX;
  launch_and_run("a");
  leave(lane);
  flush();
  CHECK(headers[0].too_many == UINT32_MAX + UINT64_C(2) && !headers[0].pending);
}

int main(void) {
  RUN(a_batch_runs_from_upload_to_download_even_past_a_wait);
  RUN(a_blocking_download_ends_its_batch_at_once);
  RUN(a_wait_ends_its_batch_at_once_if_no_download_is_due);
  RUN(only_downloads_stay_after_a_wait);
  RUN(the_native_call_says_whether_a_java_copy_is_a_download);
  RUN(java_calls_make_batches_without_native_ones);
  RUN(waits_inside_a_java_call_do_not_split_it);
  RUN(work_joins_the_applications_span_and_leaves_it_with_the_call);
  RUN(a_quiet_thread_loses_its_batch_after_a_second);
  RUN(a_download_is_awaited_for_a_tenth_of_a_second);
  RUN(a_thread_inside_a_long_call_keeps_its_batch_open);
  RUN(a_batch_takes_no_call_after_ten_seconds);
  RUN(a_batch_ends_at_2000_spans_with_its_device_work);
  RUN(device_work_may_finish_before_its_call_returns);
  RUN(late_device_work_holds_up_nothing_and_still_finds_its_call);
  RUN(work_of_unknown_length_is_awaited_until_it_is_settled);
  RUN(work_that_outlives_its_batch_joins_no_other);
  RUN(one_call_holds_10000_spans_and_their_device_work);
  RUN(past_that_limit_a_few_failures_are_recorded_with_their_parents);
  RUN(the_counts_of_a_call_that_runs_for_hours_pass_32_bits);
  return summarise_tests();
}
