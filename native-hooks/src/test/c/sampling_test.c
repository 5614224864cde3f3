// Which batches are kept: by the policy, by their trace's fate, or as an exception.
#include <string.h>

#include "record/settings.h"
#include "support/calls.h"

static void start_sampling(gs_sample_mode mode, double amount) {
  start();
  gs_set_policy(mode, amount);
}

// Ends the thread's batch, and says what became of it.
static gs_verdict verdict(void) {
  forget();
  flush();
  CHECK(header_count <= 1);
  return header_count ? headers[0].verdict : GS_LEFT_OUT;
}

// Offers a batch of one launch, and lets a millisecond pass. It is charged for `spans`, which are
// too many to make one by one.
static gs_verdict offer(const char *kernel, uint64_t spans) {
  gs_lane *lane = enter("CL.launch", GS_LAUNCH);
  launch_and_run(kernel);
  lane->batch->header.spans += spans - 3;
  lane->batch->header.untimed += spans - 3;
  leave(lane);
  pass_time(MS);
  return verdict();
}

static int kept_of(int millis, uint64_t spans) {
  int kept = 0;
  for (int i = 0; i < millis; i++) kept += offer("hot", spans) != GS_LEFT_OUT;
  return kept;
}

static int kept_in_ten_seconds(gs_sample_mode mode, double amount) {
  gs_set_policy(mode, amount);
  return kept_of(10000, 3);
}

static void each_policy_keeps_its_share(void) {
  start();
  CHECK(kept_in_ten_seconds(GS_ALL, 0) == 10000 && !gs_spans_left_out());
  CHECK(kept_in_ten_seconds(GS_OFF, 0) == 0 && gs_spans_left_out() == 30000);
  CHECK(kept_in_ten_seconds(GS_RATIO, 0) == 0 && kept_in_ten_seconds(GS_RATIO, 1) == 10000);
  int tenth = kept_in_ten_seconds(GS_RATIO, 0.1);
  CHECK(tenth > 900 && tenth < 1100);
  CHECK(kept_in_ten_seconds(GS_RATE, 50) == 50 + 499);
  CHECK(kept_in_ten_seconds(GS_RATE, 0.5) == 5);
  CHECK(kept_in_ten_seconds(GS_RATE, 0) == 0);
  CHECK(spans_handed_on() + gs_spans_left_out() == 8 * 30000);
}

static void a_standard_ratio_thins_traces_and_keeps_the_limit(void) {
  start();
  int tenth = kept_in_ten_seconds(GS_AUTO_RATIO, 0.1);
  CHECK(tenth > 900 && tenth < 1100);
  kept_in_ten_seconds(GS_AUTO_RATIO, 0.9);  // which uses up the free spans
  CHECK(kept_in_ten_seconds(GS_AUTO_RATIO, 0.9) <= 220);
}

static void a_rate_saves_up_no_more_than_a_second(void) {
  start_sampling(GS_RATE, 5);
  CHECK(kept_of(100, 3) == 5);
  pass_time(3600 * SECOND);
  CHECK(offer("hot", 3) == GS_SAMPLED && headers[0].skipped == 95);
  CHECK(offer("hot", 3) == GS_SAMPLED && headers[0].skipped == 0);
  CHECK(kept_of(100, 3) == 3);
}

static void auto_keeps_a_small_run_whole_and_then_20_batches_a_second(void) {
  start_sampling(GS_AUTO, 0);
  CHECK(kept_of(1000, 20) == 1000);
  CHECK(kept_of(10000, 20) == 20 + 200);
}

static void auto_limits_the_spans_of_large_batches(void) {
  start_sampling(GS_AUTO, 0);
  int spans = kept_of(100000, 300) * 300;
  CHECK(spans > 215000 && spans < 225000);
}

// Of a minute's batches, 11 are of the rare kernel. Returns how many of those are kept.
static int rare_ones_kept(uint64_t hot_spans, int hot_kernels) {
  int kept = 0;
  for (int i = 0; i < 60000; i++) {
    char hot[32];
    snprintf(hot, sizeof hot, "hot_%d", i % hot_kernels);
    if (i % 5003 == 5002) {
      kept += offer("rare", 3) != GS_LEFT_OUT;
    } else {
      offer(hot, hot_spans);
    }
  }
  return kept;
}

static void a_hot_kernel_does_not_starve_a_rare_one_under_a_rate(void) {
  start_sampling(GS_RATE, 50);
  CHECK(rare_ones_kept(3, 1) == 11);
}

static void a_hot_kernel_does_not_starve_a_rare_one_under_auto(void) {
  start_sampling(GS_AUTO, 0);
  CHECK(rare_ones_kept(300, 1) == 11);
}

// The rare kernel comes every 5 s, and 20 batches are kept in 10 s.
static void under_a_low_rate_a_rare_kernel_waits_for_20_others(void) {
  start_sampling(GS_RATE, 2);
  CHECK(rare_ones_kept(3, 1) == 6);
}

// The same in 20 s.
static void among_large_batches_a_rare_kernel_waits_for_20_others(void) {
  start_sampling(GS_AUTO, 0);
  CHECK(rare_ones_kept(2000, 1) == 3);
}

static void ever_new_kernels_stay_near_the_rate(void) {
  start_sampling(GS_RATE, 50);
  int kept[GS_FALLBACK + 1] = {0};
  for (int i = 0; i < 10000; i++) {
    char kernel[32];
    snprintf(kernel, sizeof kernel, "new_%d", i);
    kept[offer(kernel, 3)]++;
  }
  CHECK(kept[GS_SAMPLED] == 549 && kept[GS_RARE] == 35);
}

static void a_rare_kernel_is_timed(void) {
  start_sampling(GS_RATE, 1);
  CHECK(offer("hot", 3) == GS_SAMPLED && offer("hot", 3) == GS_LEFT_OUT);
  upload();
  gs_lane *lane = enter("CL.launch", GS_LAUNCH);
  launch_and_run("rare");
  leave(lane);
  CHECK(verdict() == GS_RARE);
  CHECK(trees_are("write CL.launch(launch(rare))") && offer("rare", 3) == GS_LEFT_OUT);

  gs_java_call named = {.name = GS_NAME("execute"), .kernel = GS_NAME("Blur")};
  leave(gs_java_enter(NULL, &named));
  CHECK(verdict() == GS_RARE);
}

static gs_verdict request(gs_trace_fate fate, const char *kernel) {
  gs_lane *lane = enter_in(7, fate, "execute", GS_LAUNCH);
  upload();
  gs_origin origin = launch(kernel);
  finish(5 * US);
  download();
  leave(lane);
  run_kernel(origin, kernel, 0, 3 * US);
  return verdict();
}

static void a_trace_that_is_kept_overrules_the_policy(void) {
  start_sampling(GS_RATIO, 0);
  CHECK(request(GS_KEEP, "a") == GS_SAMPLED && trees_are("7>execute(write launch(a) finish read)"));
}

static void other_traces_are_left_out_whatever_the_policy(void) {
  start();
  CHECK(!request(GS_OVER_LIMIT, "a") && !header_count && gs_spans_left_out() == 6);
  CHECK(!request(GS_UNSAMPLED, "a") && !header_count && gs_spans_left_out() == 12);
}

static void a_summarised_trace_gets_totals_and_no_records(void) {
  start();
  CHECK(!request(GS_SUMMARISE, "a") && header_count == 1 && !record_count);
  gs_totals totals = {.launches = 1, .copies = 2, .copy_bytes = 2 * COPY_BYTES};
  totals.blocked_ns = 5 * US;
  CHECK(!memcmp(&headers[0].totals[0], &totals, sizeof totals));
  CHECK(headers[0].context.span == 7 && headers[0].spans == 6 && headers[0].untimed == 1);

  gs_times_everything = true;
  totals.device_ns = 3 * US;
  totals.timed = 1;
  CHECK(!request(GS_SUMMARISE, "a") && !memcmp(&headers[0].totals[0], &totals, sizeof totals));
  CHECK(!gs_spans_left_out());

  leave(enter_in(7, GS_SUMMARISE, "nothing to sum up", GS_ALLOC));
  CHECK(!verdict() && !header_count && gs_spans_left_out() == 1);
}

static void a_rare_kernel_rescues_a_trace_only_from_the_limit(void) {
  start_sampling(GS_RATE, 1);
  CHECK(request(GS_SUMMARISE, "a") == GS_RARE && request(GS_OVER_LIMIT, "b") == GS_RARE);
  CHECK(request(GS_UNSAMPLED, "c") == GS_LEFT_OUT);
}

static void the_device_is_timed_only_for_a_consumer(void) {
  start_sampling(GS_OFF, 0);
  CHECK(!launch("a").batch);
  CHECK(launch(NULL).batch);  // it may turn out to be rare
  gs_slow_ns = MS;
  CHECK(launch("a").batch);
  gs_slow_ns = 0;
  gs_times_everything = true;
  CHECK(launch("a").batch);
}

static gs_verdict kernel_that_took(int64_t wait_ns, uint64_t duration_ns) {
  gs_origin origin = launch("a");
  download();
  CHECK(!verdict());
  run_kernel(origin, "a", wait_ns, duration_ns);
  return verdict();
}

static void slow_device_work_rescues_a_batch_that_was_passed_over(void) {
  start_sampling(GS_OFF, 0);
  gs_slow_ns = 5 * MS;
  CHECK(kernel_that_took(5 * MS - 1, 5 * MS - 1) == GS_LEFT_OUT);
  CHECK(kernel_that_took(0, 5 * MS) == GS_SLOW && trees_are("launch(a) read"));
  CHECK(headers[0].skipped == 1);
  CHECK(kernel_that_took(5 * MS, US) == GS_SLOW);
  gs_slow_ns = 5 * MS + 1;
  CHECK(kernel_that_took(0, 5 * MS) == GS_LEFT_OUT);
}

static gs_verdict call_that_took(gs_operation operation, int64_t ns) {
  gs_lane *lane = enter_in(7, GS_UNSAMPLED, "java", operation);
  gs_call call;
  gs_begin(&call, GS_API, GS_OPENCL, operation, GS_NAME("native"));
  pass_time(ns);
  gs_end(&call);
  leave(lane);
  return verdict();
}

static void a_call_that_blocks_for_long_is_slow_but_a_build_is_not(void) {
  start_sampling(GS_OFF, 0);
  CHECK(!call_that_took(GS_SYNC, SECOND));
  gs_slow_ns = 5 * MS;
  CHECK(!call_that_took(GS_SYNC, 5 * MS - 1) && call_that_took(GS_SYNC, 5 * MS) == GS_SLOW);
  CHECK(call_that_took(GS_COPY, 5 * MS) == GS_SLOW && trees_are("7>java(native)"));
  CHECK(!call_that_took(GS_BUILD, SECOND) && !call_that_took(GS_OTHER, SECOND));
}

static void a_failure_is_kept_with_what_led_to_it(void) {
  start_sampling(GS_OFF, 0);
  upload();
  launch("untimed");
  fail("bad", "CL_INVALID_VALUE");
  launch_and_run("a");
  CHECK(verdict() == GS_FAILED && trees_are("write launch bad launch(a)"));
  CHECK(headers[0].untimed == 1 && is_text(only("bad")->error, "CL_INVALID_VALUE"));

  gs_java_exit(enter_in(7, GS_UNSAMPLED, "execute", GS_LAUNCH), &(gs_java_outcome){.fell_back = 1});
  CHECK(verdict() == GS_FALLBACK);

  gs_times_everything = true;
  gs_origin origin = launch("b");
  CHECK(!verdict());
  fail_kernel(origin, "b");
  CHECK(verdict() == GS_FAILED && trees_are("launch(b)"));
}

static void failures_are_kept_under_their_own_limit(void) {
  start_sampling(GS_OFF, 0);
  int kept = 0;
  for (int i = 0; i < 10000; i++, pass_time(MS)) {
    fail("bad", "CL_INVALID_VALUE");
    fail("bad", "CL_INVALID_VALUE");
    kept += verdict() == GS_FAILED;
  }
  CHECK(kept == 100 + 99 && count_of(series(GS_ERRORS, GS_OPENCL, "CL_INVALID_VALUE")) == 20000);
}

static void batches_of_excluded_kernels_use_up_no_allowance(void) {
  start_sampling(GS_RATE, 1);
  gs_exclude_kernel(GS_NAME("noise"));
  for (int i = 0; i < 100; i++) CHECK(!offer("noise", 3));
  CHECK(!request(GS_KEEP, "noise") && !request(GS_SUMMARISE, "noise") && !header_count);
  launch_and_run("noise");
  launch_and_run("a");
  CHECK(verdict() == GS_SAMPLED && gs_spans_left_out() == 312);
}

static void no_exception_keeps_a_batch_of_excluded_kernels(void) {
  start();
  gs_exclude_kernel(GS_NAME("noise"));
  gs_slow_ns = MS;
  gs_origin failing = launch("noise");
  CHECK(!verdict());
  fail_kernel(failing, "noise");
  CHECK(!verdict());

  gs_origin slow = launch("noise");
  CHECK(!verdict());
  run_kernel(slow, "copy", 0, SECOND);
  CHECK(!verdict() && gs_spans_left_out() == 4);
}

static void a_rate_too_high_to_measure_keeps_everything(void) {
  start_sampling(GS_RATE, 1e10);
  CHECK(kept_of(1000, 3) == 1000);
}

// A long request is one trace, and all of its batches are kept.
static void auto_resumes_within_a_minute_of_a_huge_trace(void) {
  start_sampling(GS_AUTO, 0);
  CHECK(gs_admit(gs_now(), 0));
  for (int i = 0; i < 5000; i++, pass_time(SECOND)) gs_charge(gs_now(), 2000, false);
  pass_time(60 * SECOND);
  int admitted = 0;
  for (int i = 0; i < 61; i++, pass_time(SECOND)) admitted = gs_admit(gs_now(), 0) ? i : admitted;
  CHECK(admitted == 60);
}

// The rate of 50 falls on the same two of them, so the other six look rare too.
static void eight_hot_kernels_do_not_starve_a_rare_one(void) {
  start_sampling(GS_RATE, 50);
  CHECK(rare_ones_kept(3, 8) == 11);
}

int main(void) {
  RUN(each_policy_keeps_its_share);
  RUN(a_standard_ratio_thins_traces_and_keeps_the_limit);
  RUN(a_rate_saves_up_no_more_than_a_second);
  RUN(auto_keeps_a_small_run_whole_and_then_20_batches_a_second);
  RUN(auto_limits_the_spans_of_large_batches);
  RUN(a_hot_kernel_does_not_starve_a_rare_one_under_a_rate);
  RUN(a_hot_kernel_does_not_starve_a_rare_one_under_auto);
  RUN(under_a_low_rate_a_rare_kernel_waits_for_20_others);
  RUN(among_large_batches_a_rare_kernel_waits_for_20_others);
  RUN(ever_new_kernels_stay_near_the_rate);
  RUN(a_rare_kernel_is_timed);
  RUN(a_trace_that_is_kept_overrules_the_policy);
  RUN(other_traces_are_left_out_whatever_the_policy);
  RUN(a_summarised_trace_gets_totals_and_no_records);
  RUN(a_rare_kernel_rescues_a_trace_only_from_the_limit);
  RUN(the_device_is_timed_only_for_a_consumer);
  RUN(slow_device_work_rescues_a_batch_that_was_passed_over);
  RUN(a_call_that_blocks_for_long_is_slow_but_a_build_is_not);
  RUN(a_failure_is_kept_with_what_led_to_it);
  RUN(failures_are_kept_under_their_own_limit);
  RUN(batches_of_excluded_kernels_use_up_no_allowance);
  RUN(no_exception_keeps_a_batch_of_excluded_kernels);
  RUN(a_rate_too_high_to_measure_keeps_everything);
  RUN(auto_resumes_within_a_minute_of_a_huge_trace);
  RUN(eight_hot_kernels_do_not_starve_a_rare_one);
  return summarise_tests();
}
