#include "backends/opencl/commands.h"
#include "backends/opencl/flushes.h"
#include "backends/polling.h"

#include <errno.h>

typedef struct {
  cl_event event;
  gs_origin origin;
  uint64_t call_end;
  gs_cl_device *device;
  uint32_t queue_id;
  cl_int status;
  gs_cl_work work;
} command;
_Static_assert(sizeof(command) <= GS_PENDING_BYTES, "a command fits its place");

// Every launch runs this, and the linker would not inline its gs_put.
__attribute__((flatten)) void gs_cl_put_work(gs_record *record, const gs_cl_work *work) {
  if (work->operation == GS_LAUNCH) {
    gs_put(record, &GS_KERNEL_NAME, work->name);
    return;
  }
  gs_put(record, &GS_COPY_DIRECTION, work->direction);
  if (!work->bytes || work->bytes > GS_MAX_VALUE) return;
  gs_put(record, work->operation == GS_COPY ? &GS_COPY_BYTES : &GS_MEMORY_BYTES, work->bytes);
}

static void release_events(cl_event event, const gs_cl_work *work) {
  gs_cl.clReleaseEvent(event);
  if (work->opening) gs_cl.clReleaseEvent(work->opening);
}

static void start_record(gs_record *record, const command *done) {
  const gs_cl_work *work = &done->work;
  gs_name name = work->operation == GS_COPY ? gs_copy_name(work->direction) : work->name;
  gs_device_record(record, &done->origin, GS_OPENCL, work->operation,
                   name ? name : GS_NAME("kernel"));
  gs_cl_put_work(record, work);
  gs_put(record, &GS_DEVICE_IDENTITY, done->device->identity);
  gs_put(record, &GS_QUEUE_ID, done->queue_id);
  for (int i = 0; i < work->dimensions; i++) gs_put(record, &GS_GRID_SIZE, work->grid[i]);
  for (int i = 0; i < work->dimensions && work->workgroup[0]; i++) {
    gs_put(record, &GS_WORKGROUP_SIZE, work->workgroup[i]);
  }
}

// The event's time, or 0 if it has none.
static uint64_t time_of(cl_event event, cl_uint moment) {
  cl_ulong time = 0;
  return gs_cl.clGetEventProfilingInfo(event, moment, sizeof time, &time, NULL) ? 0 : time;
}

// A wrapped or reset counter gives a span of time that cannot have passed since the call.
static bool is_possible(const command *done, uint64_t span, uint64_t now) {
  return span <= now - done->origin.start || span / 2 <= gs_now() - done->origin.start;
}

static uint64_t start_of(const command *done) {
  if (!done->work.is_buffer) return time_of(done->event, OCL_PROFILING_COMMAND_START);
  return done->work.opening ? time_of(done->work.opening, OCL_PROFILING_COMMAND_END) : 0;
}

// Intel's runtime for CPUs leaves a marker's first time out, but submits it during its call.
static uint64_t queueing_of(const command *done) {
  cl_event opening = done->work.opening;
  uint64_t queued = time_of(opening ? opening : done->event, OCL_PROFILING_COMMAND_QUEUED);
  return queued || !opening ? queued : time_of(opening, OCL_PROFILING_COMMAND_SUBMIT);
}

static void write_finished(const command *done, uint64_t now) {
  uint64_t queued = queueing_of(done), start = start_of(done);
  uint64_t end = time_of(done->event, OCL_PROFILING_COMMAND_END);
  // If a start seems to precede QUEUED, the duration still stands but the wait is unknown.
  uint64_t wait = start > queued ? start - queued : 0;
  if (!queued || !start || end < start || !is_possible(done, wait + (end - start), now)) {
    gs_lose_times(&done->origin, true);
    return;
  }
  gs_record record;
  start_record(&record, done);
  if (start >= queued) gs_put(&record, &GS_QUEUE_WAIT, wait);
  record.start =
      wait + gs_cl_host_time(&done->device->clock, queued, done->origin.start, done->call_end);
  record.end = record.start + (end - start);
  gs_write(&done->origin, &record);
}

// A failed command has no times. Its span marks the moment that the failure was seen.
static void write_failed(const command *done) {
  gs_record record;
  start_record(&record, done);
  record.error = gs_cl_error_name(done->status);
  record.start = record.end = gs_now();
  gs_write(&done->origin, &record);
}

// A submitted kernel waits for the compiler, unless another command has taken all the threads.
static void look_for_compiler(const command *unfinished) {
  gs_cl_device *device = unfinished->device;
  uint64_t now = gs_now();
  if (unfinished->status == OCL_RUNNING) {
    if (now >= unfinished->origin.start + gs_flight->header.stall_ns / 2) device->hogged_at = now;
  } else if (unfinished->status == OCL_SUBMITTED && unfinished->work.operation == GS_LAUNCH &&
             now >= device->hogged_at + GS_NEWS_NS) {
    gs_position_compiling(unfinished->origin.position, now);
  }
}

static bool is_done(void *pending, bool is_oldest) {
  command *asked = pending;
  asked->status = gs_cl_status_of(asked->device, asked->event);
  if (asked->status > OCL_COMPLETE && is_oldest) {
    if (asked->device->compiles_late) look_for_compiler(asked);
    gs_cl_seen_unfinished(asked->origin.position);
  }
  return asked->status <= OCL_COMPLETE;
}

static void write_and_release(void *pending, uint64_t now) {
  const command *done = pending;
  if (done->status == OCL_COMPLETE) {
    write_finished(done, now);
  } else {
    write_failed(done);
  }
  release_events(done->event, &done->work);
}

static gs_pending_source source = {.is_done = is_done, .write = write_and_release};

bool gs_cl_timing(void) { return gs_tracing(GS_DEVICE) && !source.is_closed; }

gs_tally gs_cl_count(const gs_cl_queue *queue, const gs_cl_work *work, gs_call *call,
                     bool is_timed) {
  gs_name subject = work->operation == GS_COPY ? work->direction : work->name;
  gs_command_kind kind = {GS_OPENCL, work->operation, subject, queue ? queue->device->identity : 0};
  gs_tally tally = gs_place_command(gs_tally_of(call), kind);
  gs_count_command(tally, work->operation == GS_LAUNCH ? 0 : (int64_t)work->bytes, is_timed);
  return tally;
}

void gs_cl_follow(gs_cl_queue *queue, cl_event event, const gs_cl_work *work, gs_call *call) {
  command *added = gs_pending_new();
  if (!added) {  // the drain thread is short of processor time
    gs_cl_collect(queue);
    added = gs_pending_new();
  }
  gs_tally tally = gs_cl_count(queue, work, call, added);
  if (!added) {
    gs_count_loss(GS_LOSS_TOO_MUCH_IN_FLIGHT, 1);
    release_events(event, work);
    gs_end(call);
    return;
  }
  gs_end_expecting(call, &added->origin);
  added->origin.tally = tally;
  added->event = event;
  added->call_end = call->record.end;
  added->device = queue->device;
  added->queue_id = queue->id;
  added->work = *work;
  gs_pending_add(&source, &queue->commands, added);
}

void gs_cl_collect(gs_cl_queue *queue) {
  if (!gs_pending_any(&queue->commands) || !gs_enter_runtime()) return;
  int saved = errno;
  gs_pending_collect(&queue->commands);
  gs_leave_runtime();
  errno = saved;
}

void gs_cl_poll(bool last) {
  static bool guarded;
  size_t count;
  gs_cl_all_queues(&count);
  if (count && !last) gs_guard_exit(&guarded);
  gs_pending_poll(&source, last);
}
