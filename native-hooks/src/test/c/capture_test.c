// A capture's window, and how the process finds the command.
#include "lifecycle/capture.h"

#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "flight/overview.h"
#include "sampling/window.h"
#include "support/calls.h"

static void start_unsampled(void) {
  start();
  gs_set_policy(GS_OFF, 0);
}

static void a_window_cuts_the_batches_at_its_ends_and_closes_by_itself(void) {
  start_unsampled();
  launch_and_run("before");
  pass_time(MS);
  gs_begin_capture(10 * MS);
  launch_and_run("inside");
  CHECK(gs_spans_of_window() == 2);
  pass_time(10 * MS);
  launch_and_run("after");
  flush();
  CHECK(header_count == 1 && headers[0].verdict == GS_CAPTURED && trees_are("launch(inside)"));
  CHECK(!gs_spans_of_window() && gs_spans_left_out() == 4);
}

static void the_policy_goes_on_as_without_it(void) {
  start();
  gs_set_policy(GS_RATE, 1);
  gs_begin_capture(10 * SECOND);
  for (int i = 0; i < 4; i++) {
    if (i == 3) pass_time(SECOND);
    launch_and_run("hot");
    flush();
  }
  CHECK(header_count == 4 && headers[0].verdict == GS_SAMPLED);
  CHECK(headers[1].verdict == GS_CAPTURED && headers[2].verdict == GS_CAPTURED);
  CHECK(headers[3].verdict == GS_SAMPLED && headers[3].skipped == 2);
}

static void a_trace_that_was_left_out_keeps_its_fate(void) {
  start();
  gs_begin_capture(SECOND);
  gs_lane *lane = enter_in(7, GS_UNSAMPLED, "CL.launch", GS_LAUNCH);
  launch_and_run("hot");
  leave(lane);
  flush();
  CHECK(headers[0].verdict == GS_CAPTURED && headers[0].context.fate == GS_UNSAMPLED);
  CHECK(trees_are("7>CL.launch(launch(hot))"));
}

static void a_failure_is_still_kept_for_the_usual_destinations(void) {
  start_unsampled();
  gs_begin_capture(SECOND);
  gs_origin origin = launch("late");
  flush();
  read_batches(UINT64_MAX);
  fail_kernel(origin, "late");
  flush();
  CHECK(header_count == 2 && headers[0].verdict == GS_CAPTURED && headers[1].verdict == GS_FAILED);
}

static void count_batch(void *count, const gs_batch_header *header, const uint64_t *words,
                        uint32_t length) {
  (void)header, (void)words, (void)length;
  ++*(int *)count;
}

static void a_restarted_pass_reaches_later_batches(void) {
  start();
  int count = 0;
  finish(1);
  CHECK(gs_batch_read_next(0, count_batch, &count));
  finish(1);
  gs_batch_restart_pass();
  while (gs_batch_read_next(0, count_batch, &count)) continue;
  CHECK(count == 2);
}

static struct sockaddr_un address = {.sun_family = AF_UNIX};

static int bind_as_command(void) {
  struct stat pids = {0};
  stat("/proc/self/ns/pid", &pids);
  int length = sprintf(address.sun_path, "/tmp/gpuspan-captures-%u", geteuid());
  mkdir(address.sun_path, 0700);
  sprintf(address.sun_path + length, "/%d-%llu", getpid(), (unsigned long long)pids.st_ino);
  int server = socket(AF_UNIX, SOCK_STREAM, 0);
  CHECK(!bind(server, (struct sockaddr *)&address, sizeof address));
  return server;
}

static void a_waiting_command_gets_the_first_calls(void) {
  start_unsampled();
  gs_capture_first_calls();
  CHECK(!gs_is_in_window(gs_now()) && gs_call_capture_command() < 0);
  CHECK(!listen(bind_as_command(), 1));
  uint64_t first_call = gs_now();
  pass_time(MS);
  gs_capture_first_calls();
  unlink(address.sun_path);
  pass_time(SECOND);
  CHECK(gs_call_capture_command() >= 0);
  gs_begin_capture(2 * SECOND);
  CHECK(gs_is_in_window(first_call) && gs_window_until == first_call + MS + 2 * SECOND);
}

// Only root can be two users.
static void another_users_listener_is_not_served(void) {
  int server = bind_as_command();
  bool is_other = !seteuid(geteuid() + 1);
  CHECK(!listen(server, 1) && !seteuid(getuid()));
  int connection = gs_call_capture_command();
  unlink(address.sun_path);
  CHECK((connection < 0) == is_other);
}

static void the_rate_is_of_the_last_seconds_and_of_the_gpu(void) {
  static gs_overview overview;
  uint64_t launches = 0;
  for (int quarter = 1; quarter <= 80; quarter++) {
    launches += quarter <= 40 ? 1000 : 30;
    overview.host_work += 5;
    gs_write_overview(&overview, launches, quarter * SECOND / 4);
  }
  CHECK(overview.recent_ns >= 4 * SECOND && overview.recent_ns <= 5 * SECOND);
  CHECK(overview.recent_launches * SECOND == 100 * overview.recent_ns);
}

int main(void) {
  RUN(a_window_cuts_the_batches_at_its_ends_and_closes_by_itself);
  RUN(the_policy_goes_on_as_without_it);
  RUN(a_trace_that_was_left_out_keeps_its_fate);
  RUN(a_failure_is_still_kept_for_the_usual_destinations);
  RUN(a_restarted_pass_reaches_later_batches);
  RUN(a_waiting_command_gets_the_first_calls);
  RUN(another_users_listener_is_not_served);
  RUN(the_rate_is_of_the_last_seconds_and_of_the_gpu);
  return summarise_tests();
}
