// The OpenCL wrappers over a stand-in runtime. The end-to-end tests run them over PoCL.
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backends/opencl/commands.h"
#include "backends/opencl/platforms.h"
#include "interpose/interpose.h"
#include "lifecycle/collect.h"
#include "opencl/double.h"
#include "record/settings.h"
#include "sampling/policy.h"
#include "support/clock.h"
#include "support/reader.h"

enum { OUT_OF_ORDER = OCL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE };

static struct _cl_kernel scale = {"scale"};
static struct _cl_command_queue handles[2 * GS_CL_MAX_QUEUES];

static size_t poll_commands(void) {
  collect();
  return count_in(GS_DEVICE);
}

// Reads what is new, without a poll.
static void drain(void) {
  forget();
  flush();
}

static cl_command_queue new_queue(size_t handle, cl_bitfield properties) {
  runtime.next_queue = &handles[handle];
  cl_command_queue queue = gs_clCreateCommandQueue(NULL, &plain_device, properties, NULL);
  assert(queue);
  drain();
  return queue;
}

static cl_event launch(cl_command_queue queue) {
  assert(!gs_clEnqueueTask(queue, &scale, 0, NULL, NULL));
  return last_event;
}

static void times_a_command_without_waiting(void) {
  cl_command_queue queue = new_queue(0, 0);
  cl_event event = launch(queue);
  assert(poll_commands() == 0 && record_count == 1 && gs_batches_pending() == 1);
  gs_record call = *only("clEnqueueTask");
  uint64_t batch = headers[0].id;
  assert(call.operation == GS_LAUNCH);

  complete(event, 5000, 70000);
  runtime.event_calls = 0;
  assert(poll_commands() == 1);
  assert(runtime.event_calls == 5);  // the status, three times and a release
  const gs_record *command = only("scale");
  assert(command->parent == call.id && header_of(command)->id == batch && !gs_batches_pending());
  assert(command->end - command->start == 70000 && gs_get(command, &GS_QUEUE_WAIT) == 5000);
  assert(command->start - 5000 >= call.start && command->start - 5000 <= call.end);
  assert(is_text(gs_get(command, &GS_DEVICE_IDENTITY), ",,,Stand-in"));
}

static void the_waiting_thread_collects_and_keeps_errno(void) {
  cl_command_queue queue = new_queue(0, 0);
  complete(launch(queue), 1, 1);
  errno = EDOM;
  assert(!gs_clFinish(queue) && errno == EDOM);
  drain();
  assert(count_in(GS_DEVICE) == 1 && only("clFinish")->flags == GS_SYNCHRONISES);
}

static void the_application_may_release_its_event_at_once(void) {
  cl_event event;
  assert(!gs_clEnqueueTask(new_queue(0, 0), &scale, 0, NULL, &event));
  assert(!gs_clReleaseEvent(event));
  complete(event, 1, 1);
  assert(poll_commands() == 1);
}

static void a_stuck_command_holds_up_no_other(void) {
  cl_command_queue queue = new_queue(0, OUT_OF_ORDER);
  cl_event events[200];
  unsigned seed = 1;
  size_t open = 0;
  for (int round = 0; round < 300; round++) {
    for (int added = rand_r(&seed) % 5; added && open < 200; added--)
      events[open++] = launch(queue);
    size_t finished = 0;
    for (int tries = rand_r(&seed) % 5; tries && open; tries--, finished++) {
      size_t chosen = rand_r(&seed) % open;
      complete(events[chosen], 1, 1);
      events[chosen] = events[--open];
    }
    assert(poll_commands() == finished && runtime.live_events == (long)open);
  }
  while (open) complete(events[--open], 1, 1);
  poll_commands();
}

static void a_failure_behind_a_stuck_command_is_reported(void) {
  cl_command_queue queue = new_queue(0, 0);
  cl_event stuck = launch(queue);
  launch(queue)->status = OCL_OUT_OF_RESOURCES;
  launch(queue)->status = -9999;
  pass_time(SECOND);
  assert(poll_commands() == 2 && is_text(nth("scale", 0)->error, "CL_OUT_OF_RESOURCES"));
  assert(is_text(nth("scale", 1)->error, "-9999"));
  assert(gs_get(nth("scale", 0), &GS_QUEUE_WAIT) == GS_ABSENT);
  complete(stuck, 1, 1);
  assert(poll_commands() == 1);
}

static struct _cl_platform_id amd = {.name = "AMD Accelerated Parallel Processing"};
static struct _cl_platform_id intel = {.name = "Intel(R) OpenCL Graphics"};
static struct _cl_device_id gpus[] = {
    {.platform = &amd, .type = OCL_DEVICE_TYPE_GPU, .flushes_when_asked = true},
    {.platform = &intel, .type = OCL_DEVICE_TYPE_GPU, .flushes_when_asked = true},
};

static cl_command_queue new_queue_on(cl_device_id device) {
  runtime.next_queue = &handles[0];
  return gs_clCreateCommandQueue(NULL, device, 0, NULL);
}

static void a_failure_that_has_an_end_time_keeps_its_error(void) {
  for (int i = 0; i < 2; i++) {
    launch(new_queue_on(&gpus[i]))->status = OCL_OUT_OF_RESOURCES;
    assert(poll_commands() == 1 && is_text(only("scale")->error, "CL_OUT_OF_RESOURCES"));
  }
}

static void no_collection_flushes_a_queue(void) {
  for (int i = 0; i < 2; i++) {
    cl_command_queue queue = new_queue_on(&gpus[i]);
    cl_event events[] = {launch(queue), launch(queue)};
    pass_time(SECOND);
    assert(poll_commands() == 0 && !gs_clReleaseCommandQueue(queue) && !runtime.flushes);
    for (int j = 0; j < 2; j++) complete(events[j], 1, 1);
    assert(poll_commands() == 2 && !runtime.flushes);
  }
}

static bool seems_stuck_after(uint64_t time, cl_command_queue queue) {
  pass_time(time);
  poll_commands();
  return gs_flight->queues[gs_cl_queue_number(queue) - 1].busy_at;
}

static void work_that_awaits_a_flush_is_no_stall(void) {
  gs_flight->header.stall_ns = 3600 * SECOND;
  for (int polls = 0; polls < 2; polls++) {
    cl_command_queue queue = new_queue_on(&gpus[polls]);
    cl_event event;
    assert(!gs_clEnqueueTask(queue, &scale, 0, NULL, &event));
    assert(!seems_stuck_after(7200 * SECOND, queue));
    if (polls) {
      gs_clGetEventInfo(event, OCL_EVENT_COMMAND_EXECUTION_STATUS, 4, &(cl_int){0}, NULL);
    } else {
      gs_clFlush(queue);
    }
    assert(!seems_stuck_after(SECOND, queue) && seems_stuck_after(3600 * SECOND, queue));
    complete(event, 1, 1);
    gs_clReleaseEvent(event);
    assert(poll_commands() == 1);
  }
}

static void an_unfollowed_command_with_a_callback_is_watched(void) {
  cl_command_queue queue = new_queue(0, 0);
  gs_set_policy(GS_OFF, 0);
  cl_event events[2];
  for (int i = 0; i < 2; i++) {
    gs_watches_stalls = false;  // as beyond the budget
    assert(!gs_clEnqueueTask(queue, &scale, 0, NULL, &events[i]) && events[i]->references == 1);
    gs_watches_stalls = true;
    assert(!gs_clSetEventCallback(events[i], OCL_COMPLETE, NULL, NULL));
  }
  for (int i = 0; i < 2; i++) gs_clReleaseEvent(events[i]);
  assert(runtime.live_events == 1 && seems_stuck_after(SECOND, queue));
  complete(events[1], 1, 1);
  poll_commands();
  assert(gs_queues_empty_since() != UINT64_MAX);
  gs_watches_stalls = false;
  gs_set_policy(GS_ALL, 0);
}

static void pocl_compiles_a_submitted_kernel_unless_a_hang_has_taken_its_threads(void) {
  static struct _cl_platform_id pocl = {GS_CL_POCL, {0}};
  static struct _cl_device_id cpu = {&pocl, .type = OCL_DEVICE_TYPE_CPU};
  gs_flight->header.stall_ns = 10 * SECOND;
  cl_command_queue queue = new_queue_on(&cpu);
  const gs_queue *watched = &gs_flight->queues[gs_cl_queue_number(queue) - 1];
  runtime.next_queue = &handles[1];
  cl_command_queue other = gs_clCreateCommandQueue(NULL, &cpu, 0, NULL);
  cl_event compiled = launch(queue), hung = launch(other);
  compiled->status = OCL_SUBMITTED;
  for (int second = 1; second <= 10; second++) {
    poll_commands();
    pass_time(SECOND / 4);
    gs_flight->header.compiled_at = gs_now();
    poll_commands();
    assert((watched->progress_at == gs_flight->header.compiled_at) == (second <= 5));
    pass_time(SECOND * 3 / 4);
  }
  complete(compiled, 1, 1);
  complete(hung, 1, 1);
  assert(poll_commands() == 2);
}

static void a_refused_enqueue_expects_nothing(void) {
  assert(gs_clEnqueueTask(new_queue(0, 0), NULL, 0, NULL, NULL) == OCL_INVALID_KERNEL);
  assert(gs_clEnqueueTask(NULL, &scale, 0, NULL, NULL) == OCL_INVALID_COMMAND_QUEUE);
  assert(poll_commands() == 0 && record_count == 2 && !gs_batches_pending());
  assert(is_text(records[0].error, "CL_INVALID_KERNEL"));
}

static void impossible_times_are_counted_as_lost(void) {
  cl_command_queue queue = new_queue(0, 0);
  cl_event events[4];
  for (int i = 0; i < 4; i++) complete(events[i] = launch(queue), 10, 10);
  events[0]->queued = 0;
  events[1]->end = events[1]->start - 1;
  events[2]->end += UINT64_C(1) << 50;
  events[3]->end = 0;
  uint64_t lost = gs_loss_total(GS_LOSS_NO_DEVICE_TIME);
  assert(poll_commands() == 0 && record_count == 4 && !gs_batches_pending());
  assert(gs_loss_total(GS_LOSS_NO_DEVICE_TIME) == lost + 4);
}

static void a_drifting_clock_stays_within_each_call(void) {
  for (int parts_per_million = -100; parts_per_million <= 100; parts_per_million += 50) {
    gs_cl_clock clock = {0};
    unsigned seed = 2;
    for (int64_t truth = 1000000; truth < 60000000000; truth += 1 + rand_r(&seed) % 9000000) {
      uint64_t queued = 777000000000 + truth + truth / 1000 * parts_per_million / 1000;
      int64_t earliest = truth - 100 - rand_r(&seed) % 50000;
      int64_t placed = gs_cl_host_time(&clock, queued, earliest, truth + 90000);
      assert(placed >= earliest && placed <= truth + 2);
    }
  }
  gs_cl_clock clock = {0};
  assert(gs_cl_host_time(&clock, 5000, 1000, 1100) == 1000);
  assert(gs_cl_host_time(&clock, 6000, 1200, 2100) == 2000);    // a slow call keeps its distance
  assert(gs_cl_host_time(&clock, 999000, 3000, 3100) == 3000);  // the device's clock jumped
}

static void sharing_with_gl_is_timed(void) {
  cl_command_queue queue = new_queue(0, 0);
  runtime.completes_at_once = true;
  assert(!gs_clEnqueueAcquireGLObjects(queue, 0, NULL, 0, NULL, NULL));
  assert(!gs_clEnqueueReleaseGLObjects(queue, 0, NULL, 0, NULL, NULL));
  assert(poll_commands() == 2 && only("acquire GL objects") < only("release GL objects"));
}

static void commands_in_flight_are_bounded(void) {
  cl_command_queue queue = new_queue(0, 0);
  cl_event first = launch(queue);
  runtime.completes_at_once = true;
  for (int i = 1; i < GS_MAX_PENDING + 10; i++) launch(queue);
  assert(runtime.live_events == GS_MAX_PENDING);
  assert(gs_loss_total(GS_LOSS_TOO_MUCH_IN_FLIGHT) == 10);

  // A launch that finds no room makes some, without waiting for a poll.
  complete(first, 1, 1);
  launch(queue);
  assert(runtime.live_events == 1 && gs_loss_total(GS_LOSS_TOO_MUCH_IN_FLIGHT) == 10);
  assert(poll_commands() == GS_MAX_PENDING + 1);
}

static cl_bitfield properties_of(cl_command_queue queue) {
  cl_bitfield bits;
  assert(!gs_clGetCommandQueueInfo(queue, OCL_QUEUE_PROPERTIES, sizeof bits, &bits, NULL));
  return bits;
}

static void check_list_is_as_given(const cl_properties *list, size_t bytes) {
  runtime.next_queue = &handles[0];
  cl_command_queue queue = gs_clCreateCommandQueueWithProperties(NULL, NULL, list, NULL);
  assert(queue->properties & OCL_QUEUE_PROFILING_ENABLE);
  assert(!(properties_of(queue) & OCL_QUEUE_PROFILING_ENABLE));
  cl_properties *seen = malloc(bytes + !bytes);
  size_t size;
  assert(!gs_clGetCommandQueueInfo(queue, OCL_QUEUE_PROPERTIES_ARRAY, bytes, seen, &size));
  assert(size == bytes && (!list || !memcmp(seen, list, bytes)));
  cl_int too_small = gs_clGetCommandQueueInfo(queue, OCL_QUEUE_PROPERTIES_ARRAY, 1, seen, NULL);
  assert(too_small == (list ? OCL_INVALID_VALUE : OCL_SUCCESS));
  free(seen);
}

static void forced_profiling_does_not_show_in_lists(void) {
  enum { PRIORITY = 0x1096 };
  check_list_is_as_given(NULL, 0);
  check_list_is_as_given((cl_properties[]){0}, 8);
  check_list_is_as_given((cl_properties[]){PRIORITY, 1, 0}, 24);
  check_list_is_as_given((cl_properties[]){OCL_QUEUE_PROPERTIES, 0, 0}, 24);
  check_list_is_as_given((cl_properties[]){OCL_QUEUE_PROPERTIES, OUT_OF_ORDER, PRIORITY, 1, 0}, 40);
}

static cl_int ask_end(cl_event event) {
  return gs_clGetEventProfilingInfo(event, OCL_PROFILING_COMMAND_END, 8, &(cl_ulong){0}, NULL);
}

static void a_released_queue_stays_hidden_until_its_handle_is_reused(void) {
  cl_command_queue queue = new_queue(0, 0);
  cl_event first, second;
  assert(!gs_clEnqueueTask(queue, &scale, 0, NULL, &first));
  assert(!gs_clReleaseCommandQueue(queue));
  complete(first, 1, 1);
  assert(ask_end(first) == OCL_PROFILING_INFO_NOT_AVAILABLE);
  assert(poll_commands() == 1);
  int64_t first_id = gs_get(nth("scale", 0), &GS_QUEUE_ID);
  gs_clReleaseEvent(first);

  assert(new_queue(0, OCL_QUEUE_PROFILING_ENABLE) == queue);
  assert(!gs_clEnqueueTask(queue, &scale, 0, NULL, &second));
  complete(second, 1, 1);
  assert(ask_end(second) == OCL_SUCCESS && properties_of(queue) == OCL_QUEUE_PROFILING_ENABLE);
  assert(poll_commands() == 1 && gs_get(nth("scale", 0), &GS_QUEUE_ID) != first_id);
  gs_clReleaseEvent(second);
}

static void a_queue_made_without_the_hooks_is_timed_if_it_profiles(void) {
  cl_command_queue queue = new_queue(0, 0);
  gs_clReleaseCommandQueue(queue);
  *queue =
      (struct _cl_command_queue){.device = &plain_device, .properties = OCL_QUEUE_PROFILING_ENABLE};
  complete(launch(queue), 1, 1);
  assert(poll_commands() == 1 && properties_of(queue) == OCL_QUEUE_PROFILING_ENABLE);
}

static void profiling_is_not_forced_where_it_is_refused(void) {
  runtime.refuses_profiling = true;
  uint64_t lost = gs_loss_total(GS_LOSS_NO_DEVICE_TIME);
  assert(!launch(new_queue(0, 0)) && gs_loss_total(GS_LOSS_NO_DEVICE_TIME) == lost + 1);
  runtime.refuses_profiling = false;
  assert(new_queue(0, OCL_QUEUE_ON_DEVICE)->properties == OCL_QUEUE_ON_DEVICE);
}

static void profiling_is_not_forced_without_the_device_layer(void) {
  gs_layers ^= 1 << GS_DEVICE;
  cl_command_queue queue = new_queue(0, 0);
  assert(!queue->properties && !launch(queue) && poll_commands() == 0 && record_count == 1);
  assert(!gs_loss_total(GS_LOSS_NO_DEVICE_TIME));
  gs_layers ^= 1 << GS_DEVICE;
}

// PoCL refuses a command buffer on a queue whose properties are not those it was recorded with.
static void queues_stay_alike_after_timing_has_ended(void) {
  cl_command_queue earlier = new_queue(0, 0);
  gs_layers ^= 1 << GS_DEVICE;
  cl_command_queue later = new_queue(1, 0);
  assert(later->properties == earlier->properties && !properties_of(later));
  gs_layers ^= 1 << GS_DEVICE;
}

static void queues_are_bounded_and_released_ones_make_room(void) {
  for (size_t i = 0; i < GS_CL_MAX_QUEUES; i++) assert(new_queue(i, 0)->properties);
  cl_command_queue unlisted = new_queue(GS_CL_MAX_QUEUES, 0);
  assert(!unlisted->properties && !launch(unlisted));
  cl_event in_flight = launch(&handles[7]);
  for (size_t i = 0; i < GS_CL_MAX_QUEUES; i++) gs_clReleaseCommandQueue(&handles[i]);
  for (size_t i = GS_CL_MAX_QUEUES; i < 2 * GS_CL_MAX_QUEUES; i++) {
    assert(new_queue(i, 0)->properties);
    gs_clReleaseCommandQueue(&handles[i]);
  }
  complete(in_flight, 1, 1);
  assert(poll_commands() == 1);
}

static void each_of_100000_kernels_has_its_own_name(void) {
  enum { KERNELS = 100000, ROUND = 1000 };
  static struct _cl_kernel kernels[KERNELS / 2];
  cl_command_queue queue = new_queue(0, 0);
  runtime.completes_at_once = true;
  // Half are alive at once, more than the cache holds, and then their handles are reused.
  for (int first = 0; first < KERNELS; first += ROUND) {
    cl_kernel round = &kernels[first % (KERNELS / 2)];
    for (int i = 0; i < ROUND; i++) {
      if (round[i].name[0]) gs_clReleaseKernel(&round[i]);
      snprintf(round[i].name, sizeof round[i].name, "kernel_%d", first + i);
      gs_clEnqueueTask(queue, &round[i], 0, NULL, NULL);
    }
    assert(poll_commands() == ROUND);
    for (const gs_record *record = records; record < records + record_count; record++) {
      if (record->layer == GS_DEVICE) assert(is_text(record->name, round++->name));
    }
  }
}

enum { THREADS = 8, LAUNCHES = 1000 };
static _Atomic int threads_done;

static void *launch_many(void *queue) {
  for (int i = 1; i <= LAUNCHES; i++) {
    launch(queue);
    if (i % 37 == 0) gs_clFinish(queue);
  }
  threads_done++;
  return NULL;
}

typedef struct {
  uint64_t id, start, batch;
  int commands;
} launched;

static int by_id(const void *a, const void *b) {
  uint64_t left = ((const launched *)a)->id, right = ((const launched *)b)->id;
  return (left > right) - (left < right);
}

static void threads_sharing_queues_lose_and_confuse_nothing(void) {
  cl_command_queue queues[] = {new_queue(0, 0), new_queue(1, OUT_OF_ORDER)};
  runtime.completes_at_once = true;
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, launch_many, queues[i % 2]);
  for (; threads_done < THREADS; usleep(50)) gs_collect();
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);

  assert(poll_commands() == THREADS * LAUNCHES);
  static launched calls[THREADS * LAUNCHES];
  size_t count = 0;
  assert(count_named("clEnqueueTask") == THREADS * LAUNCHES);
  for (const gs_record *call = records; call < records + record_count; call++) {
    if (!is_text(call->name, "clEnqueueTask")) continue;
    calls[count++] = (launched){call->id, call->start, header_of(call)->id, 0};
  }
  qsort(calls, count, sizeof *calls, by_id);
  for (const gs_record *command = records; command < records + record_count; command++) {
    if (command->layer != GS_DEVICE) continue;
    launched *call =
        bsearch(&(launched){.id = command->parent}, calls, count, sizeof *calls, by_id);
    assert(call && !call->commands++ && call->batch == header_of(command)->id);
    assert(command->start >= call->start);
  }
}

static void *poll_once(void *unused) {
  gs_collect();
  return unused;
}

static void a_poll_stuck_in_the_runtime_does_not_hold_up_the_application(void) {
  cl_command_queue queue = new_queue(0, 0);
  runtime.completes_at_once = true;
  launch(queue);
  runtime.holds_queries = true;
  pthread_t poller;
  pthread_create(&poller, NULL, poll_once, NULL);
  while (!runtime.query_is_held) usleep(1000);
  launch(queue);
  assert(!gs_clFinish(queue) && !gs_clReleaseCommandQueue(queue));
  runtime.holds_queries = false;
  pthread_join(poller, NULL);
  assert(poll_commands() == 2);
}

static void the_last_poll_collects_and_ends_all_use_of_events(void) {
  cl_command_queue queue = new_queue(0, 0);
  cl_event never = launch(queue);
  complete(launch(queue), 1, 1);
  gs_collect_last();
  drain();
  assert(count_in(GS_DEVICE) == 1 && headers[0].is_last && headers[0].pending == 1);

  complete(never, 1, 1);
  runtime.event_calls = 0;
  assert(!launch(queue) && !gs_clFinish(queue) && poll_commands() == 0);
  assert(!runtime.event_calls && !properties_of(queue));
  gs_cl.clReleaseEvent(never);
}

static void run(void (*test)(void)) {
  runtime.completes_at_once = false;
  test();
  for (int i = 0; i < 2; i++) gs_clReleaseCommandQueue(&handles[i]);
  assert(!runtime.live_events && !gs_loss_total(GS_LOSS_RING_FULL) && !gs_batches_pending());
}

int main(void) {
  start_recording(1 << GS_API | 1 << GS_DEVICE, 64 << 20, "");
  install_double();
  run(profiling_is_not_forced_without_the_device_layer);
  run(times_a_command_without_waiting);
  run(the_waiting_thread_collects_and_keeps_errno);
  run(the_application_may_release_its_event_at_once);
  run(a_stuck_command_holds_up_no_other);
  run(a_failure_behind_a_stuck_command_is_reported);
  run(a_failure_that_has_an_end_time_keeps_its_error);
  run(no_collection_flushes_a_queue);
  run(work_that_awaits_a_flush_is_no_stall);
  run(an_unfollowed_command_with_a_callback_is_watched);
  run(pocl_compiles_a_submitted_kernel_unless_a_hang_has_taken_its_threads);
  run(a_refused_enqueue_expects_nothing);
  run(impossible_times_are_counted_as_lost);
  run(a_drifting_clock_stays_within_each_call);
  run(sharing_with_gl_is_timed);
  run(commands_in_flight_are_bounded);
  run(forced_profiling_does_not_show_in_lists);
  run(a_released_queue_stays_hidden_until_its_handle_is_reused);
  run(a_queue_made_without_the_hooks_is_timed_if_it_profiles);
  run(profiling_is_not_forced_where_it_is_refused);
  run(queues_stay_alike_after_timing_has_ended);
  run(queues_are_bounded_and_released_ones_make_room);
  run(each_of_100000_kernels_has_its_own_name);
  run(threads_sharing_queues_lose_and_confuse_nothing);
  run(a_poll_stuck_in_the_runtime_does_not_hold_up_the_application);
  run(the_last_poll_collects_and_ends_all_use_of_events);
  return 0;
}
