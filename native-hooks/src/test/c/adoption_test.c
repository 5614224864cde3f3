// Calls that one thread makes for another's.
#include "calls/adoption.h"

#include <sched.h>

#include "support/calls.h"

enum { SPAN = 7, COMMANDS = 500, PAIRS = 3 };

static gs_shared_origin handed_over;
static gs_origin promised;

// Returns a hold on the call's origin.
static gs_shared_origin enqueue(gs_origin *work) {
  gs_call call;
  gs_begin(&call, GS_API, GS_OPENCL, GS_COPY, GS_NAME("write"));
  gs_put(&call.record, &GS_COPY_BYTES, COPY_BYTES);
  gs_shared_origin origin = gs_share_origin();
  CHECK(gs_hold_origin(origin) && origin == gs_current_origin(GS_OTHER));
  if (work) CHECK(gs_expect_device_work(work));
  gs_end(&call);
  return origin;
}

static void enqueue_in_request(gs_trace_fate fate, gs_origin *work) {
  gs_lane *lane = enter_in(SPAN, fate, "CL.write", GS_COPY);
  handed_over = enqueue(work);
  leave(lane);
  gs_lanes_sweep(UINT64_MAX);
}

static void copy_with_ioctl(const char *error, void (*meanwhile)(void)) {
  gs_call call, ioctl;
  gs_begin(&call, GS_API, GS_HSA, GS_COPY, GS_NAME("copy"));
  gs_put(&call.record, &GS_COPY_BYTES, COPY_BYTES);
  CHECK(!gs_expect_device_work(&(gs_origin){0}) || !call.lane->adopted);
  gs_begin(&ioctl, GS_DRIVER, GS_KFD, GS_OTHER, GS_NAME("ioctl"));
  call.record.error = ioctl.record.error = gs_intern(error);
  gs_end(&ioctl);
  if (meanwhile) meanwhile();
  gs_end(&call);
}

static void work(int number) {
  (void)number;
  gs_adopt(handed_over);
  copy_with_ioctl(NULL, NULL);
}

static void failing_work(int number) {
  (void)number;
  gs_adopt(handed_over);
  copy_with_ioctl("ENOMEM", NULL);
}

static void adopted_calls_lie_beneath_their_origin_and_add_to_no_total(void) {
  start();
  room before = free_room();
  enqueue_in_request(GS_UNDECIDED, NULL);
  on_threads(1, work);
  read_batches(0);
  CHECK(!header_count);
  gs_drop_origin(handed_over);
  flush();
  CHECK(trees_are("7>CL.write(write(copy(ioctl)))") && headers[0].spans == 4);
  CHECK(headers[0].totals[0].copies == 1 && headers[0].totals[0].copy_bytes == COPY_BYTES);
  int64_t thread = number_in(only("ioctl"), "thread.os_id");
  CHECK(thread > 0 && (uint64_t)thread != headers[0].os_thread);
  CHECK(!all_losses() && has_room(before));
}

static void they_are_left_out_with_their_batch(void) {
  start();
  enqueue_in_request(GS_UNSAMPLED, NULL);
  on_threads(1, work);
  gs_drop_origin(handed_over);
  flush();
  CHECK(!header_count && gs_spans_left_out() == 4 && !all_losses());
}

static void a_failure_keeps_the_batch_and_counts_once(void) {
  start();
  enqueue_in_request(GS_UNSAMPLED, &promised);
  on_threads(1, failing_work);
  gs_drop_origin(handed_over);
  fail_kernel(promised, "a");
  flush();
  CHECK(headers[0].verdict == GS_FAILED && count_named("ioctl") == 1);
  CHECK(count_of(series(GS_ERRORS, GS_KFD, "ENOMEM")) == 1);
  static gs_point points[GS_MAX_POINTS];
  CHECK(gs_read_metrics(points) == 1);
}

static void expect_only_own_calls(void) {
  read_batches(UINT64_MAX);
  CHECK(record_count == 2);
}

static void none_is_read_before_its_parent_has_ended(void) {
  start();
  enqueue_in_request(GS_UNDECIDED, NULL);
  gs_adopt(handed_over);
  copy_with_ioctl(NULL, expect_only_own_calls);
  read_batches(UINT64_MAX);
  CHECK(record_count == 4 && only("ioctl")->parent == only("copy")->id);
}

static void those_of_an_abandoned_batch_are_counted_as_lost(void) {
  start();
  enqueue_in_request(GS_UNDECIDED, NULL);
  gs_batches_abandon(UINT64_MAX);
  on_threads(1, work);
  gs_drop_origin(handed_over);
  flush();
  CHECK(record_count == 2 && gs_loss_total(GS_LOSS_NO_PARENT) == 2);
}

static gs_shared_origin find_the_stale_one(gs_operation operation) {
  (void)operation;
  return handed_over;
}

static void an_origin_that_has_gone_is_not_taken_for_the_next(void) {
  start();
  enqueue_in_request(GS_UNDECIDED, NULL);
  gs_drop_origin(handed_over);
  gs_shared_origin next = enqueue(NULL);
  CHECK((uint32_t)next == (uint32_t)handed_over && !gs_hold_origin(handed_over));
  gs_drop_origin(next);
  collect();
  gs_find_origins_with(find_the_stale_one);
  gs_call pin;
  gs_begin(&pin, GS_API, GS_HSA, GS_OTHER, GS_NAME("pin"));
  gs_end(&pin);
  upload();  // as from a callback of the application's
  collect();
  CHECK(!only("pin")->parent && number_in(only("pin"), "gpuspan.owner_unknown") == 1);
  CHECK(number_in(only("write"), "gpuspan.owner_unknown") == GS_ABSENT);
}

static void an_origin_that_is_dropped_soon_lasts_until_then(void) {
  start();
  enqueue_in_request(GS_UNDECIDED, NULL);
  CHECK(gs_hold_origin(handed_over));
  gs_drop_origin_soon(handed_over);
  gs_drop_origin_soon(handed_over);
  gs_drop_due_origins(gs_now());
  on_threads(1, work);
  gs_drop_due_origins(gs_now() + SECOND);
  read_batches(0);
  CHECK(!gs_origin_lasts(handed_over) && trees_are("7>CL.write(write(copy(ioctl)))"));
}

static void lingering_origins_can_be_dropped_early_in_any_order(void) {
  start();
  gs_shared_origin origins[4];
  for (int i = 0; i < 4; i++) gs_drop_origin_soon(origins[i] = enqueue(NULL));
  gs_drop_origin_early(origins[1]);
  gs_drop_origin_early(origins[3]);
  gs_shared_origin reused = enqueue(NULL);
  gs_drop_origin_soon(reused);
  gs_drop_origin_early(origins[3]);
  CHECK(!gs_origin_lasts(origins[1]) && !gs_origin_lasts(origins[3]) && gs_origin_lasts(reused));
  gs_drop_due_origins(gs_now() + SECOND);
  CHECK(!gs_origin_lasts(origins[0]) && !gs_origin_lasts(origins[2]) && !gs_origin_lasts(reused));
}

static void the_device_record_gains_only_what_it_lacks(void) {
  start();
  enqueue_in_request(GS_UNDECIDED, &promised);
  for (int bytes = 256; bytes <= 512; bytes *= 2) {
    gs_record fields = {0};
    gs_put(&fields, &GS_KERNEL_NAME, GS_NAME("symbol"));
    gs_put(&fields, &GS_LDS_BYTES, bytes);
    gs_put(&fields, &GS_WORKGROUP_SIZE, 8);
    gs_put(&fields, &GS_WORKGROUP_SIZE, 4);
    gs_describe_command(handed_over, &fields);
  }
  gs_drop_origin(handed_over);
  run_kernel(promised, "a", 0, 10);
  flush();
  const gs_record *kernel = only("a");
  CHECK(has_text(kernel, "gpu.kernel.name", "a") && !gs_origin_lasts(handed_over));
  CHECK(element_in(kernel, "gpu.kernel.name", 1) == GS_ABSENT);
  CHECK(number_in(kernel, "gpu.kernel.lds_bytes") == 256);
  CHECK(element_in(kernel, "gpu.kernel.workgroup_size", 1) == 4);
  CHECK(element_in(kernel, "gpu.kernel.workgroup_size", 2) == GS_ABSENT);
}

static _Atomic gs_shared_origin mailboxes[PAIRS];

static void enqueue_or_work(int number) {
  _Atomic gs_shared_origin *mailbox = &mailboxes[number / 2];
  for (int i = 0; i < COMMANDS; i++) {
    gs_shared_origin origin;
    if (number % 2) {
      while (!(origin = atomic_exchange(mailbox, 0))) sched_yield();
      gs_adopt(origin);
      copy_with_ioctl(NULL, NULL);
      gs_drop_origin(origin);
    } else {
      origin = enqueue(NULL);
      if (i % 3 == 0) finish(0);
      while (*mailbox) sched_yield();
      *mailbox = origin;
    }
  }
}

static void threads_adopt_while_batches_are_open_and_closing(void) {
  start();
  on_threads(2 * PAIRS, enqueue_or_work);
  flush();
  CHECK(count_named("ioctl") == PAIRS * COMMANDS && !all_losses());
  for (const gs_record *copy = records; copy < records + record_count; copy++) {
    if (!is_text(copy->name, "copy")) continue;
    const gs_record *parent = copy;
    while (parent > records && parent->id != copy->parent) parent--;
    CHECK(is_text(parent->name, "write") && header_of(parent) == header_of(copy));
  }
}

int main(void) {
  RUN(adopted_calls_lie_beneath_their_origin_and_add_to_no_total);
  RUN(they_are_left_out_with_their_batch);
  RUN(a_failure_keeps_the_batch_and_counts_once);
  RUN(none_is_read_before_its_parent_has_ended);
  RUN(those_of_an_abandoned_batch_are_counted_as_lost);
  RUN(an_origin_that_has_gone_is_not_taken_for_the_next);
  RUN(an_origin_that_is_dropped_soon_lasts_until_then);
  RUN(lingering_origins_can_be_dropped_early_in_any_order);
  RUN(the_device_record_gains_only_what_it_lacks);
  RUN(threads_adopt_while_batches_are_open_and_closing);
  return summarise_tests();
}
