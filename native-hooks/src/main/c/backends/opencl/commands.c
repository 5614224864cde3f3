#include "backends/opencl/commands.h"
#include "backends/opencl/flushes.h"
#include "backends/polling.h"
#include "tables/pool.h"

#include <errno.h>
#include <limits.h>

enum {
  // Collecting stops at an in-order queue's first unfinished command, and on another queue after
  // passing this many. A sweep looks further, so that a stuck one holds up no other for long; but
  // not far down an in-order queue, where only a failure can overtake it.
  IN_ORDER_SWEEP_PATIENCE = 32,
  CALLER_PATIENCE = 4,
  POLL_PATIENCE = 256,
  SWEEP_NS = 250 * 1000 * 1000,
  // How long the exit lets a collection on another thread go on.
  CLOSING_NS = 200 * 1000 * 1000,
};

typedef struct {
  cl_event event;
  gs_origin origin;
  uint64_t call_end;
  gs_cl_device *device;
  uint32_t queue_id;
  _Atomic uint32_t next;
  gs_cl_work work;
} command;

// Commands are named by their index, and 0 is none. Pages are touched only as the pool is used.
static command pool[GS_CL_MAX_IN_FLIGHT + 1];
static gs_pool numbers;

static _Atomic bool closed;

static uint32_t next_of(uint32_t index) {
  return atomic_load_explicit(&pool[index].next, memory_order_relaxed);
}

static void set_next(uint32_t index, uint32_t next) {
  atomic_store_explicit(&pool[index].next, next, memory_order_relaxed);
}

static _Atomic uint32_t *link_of(uint32_t index) { return &pool[index].next; }

bool gs_cl_timing(void) { return gs_tracing(GS_DEVICE) && !closed; }

void gs_cl_put_work(gs_record *record, const gs_cl_work *work) {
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

void gs_cl_follow(gs_cl_queue *queue, cl_event event, const gs_cl_work *work, gs_call *call) {
  uint32_t index = gs_pool_take(&numbers, GS_CL_MAX_IN_FLIGHT, link_of);
  if (!index) {  // the drain thread is short of processor time
    gs_cl_collect(queue);
    index = gs_pool_take(&numbers, GS_CL_MAX_IN_FLIGHT, link_of);
  }
  command *added = &pool[index];
  if (!index) {
    gs_count_loss(GS_LOSS_TOO_MUCH_IN_FLIGHT, 1);
    release_events(event, work);
    gs_end(call);
    return;
  }
  gs_expect_device_work(&added->origin);
  gs_end(call);
  added->event = event;
  added->call_end = call->record.end;
  added->device = queue->device;
  added->queue_id = queue->id;
  added->work = *work;
  uint32_t newest = queue->newest;
  do set_next(index, newest);
  while (!atomic_compare_exchange_weak(&queue->newest, &newest, index));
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
    gs_count_loss(GS_LOSS_NO_DEVICE_TIME, 1);
    gs_settle(&done->origin);
    gs_mark_reached(done->origin.mark, now);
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
static void write_failed(const command *done, cl_int status) {
  gs_record record;
  start_record(&record, done);
  record.error = gs_cl_error_name(status);
  record.start = record.end = gs_now();
  gs_write(&done->origin, &record);
}

// Records the command and releases its event, if it has finished.
static bool retire(const command *pending, uint64_t now) {
  cl_int status = gs_cl_status_of(pending->device, pending->event);
  if (status > OCL_COMPLETE) return false;
  if (status == OCL_COMPLETE) {
    write_finished(pending, now);
  } else {
    write_failed(pending, status);
  }
  release_events(pending->event, &pending->work);
  return true;
}

// Moves the stack of new commands to the end of the queue's list, oldest first.
static void take_in(gs_cl_queue *queue) {
  uint32_t newest = atomic_exchange(&queue->newest, 0), reversed = 0;
  if (!newest) return;
  for (uint32_t index = newest, next; index; reversed = index, index = next) {
    next = next_of(index);
    set_next(index, reversed);
  }
  if (queue->oldest) {
    set_next(queue->last, reversed);
  } else {
    queue->oldest = reversed;
  }
  queue->last = newest;
}

// Retires finished commands, oldest first, until it meets more than `patience` unfinished ones.
static void retire_finished(gs_cl_queue *queue, unsigned patience) {
  take_in(queue);
  uint64_t now = gs_now();
  uint32_t oldest = queue->oldest, kept = 0, first_freed = 0, last_freed = 0;
  for (uint32_t index = oldest, next; index; index = next) {
    next = next_of(index);
    if (!retire(&pool[index], now)) {
      if (!kept) gs_cl_seen_unfinished(pool[index].origin.mark);
      if (!patience--) break;
      kept = index;
      continue;
    }
    if (kept) {
      set_next(kept, next);
    } else {
      oldest = next;
    }
    if (!next) queue->last = kept;
    if (first_freed) {
      set_next(last_freed, index);
    } else {
      first_freed = index;
    }
    last_freed = index;
  }
  queue->oldest = oldest;
  if (first_freed) gs_pool_return(&numbers, first_freed, last_freed, link_of);
}

static bool claim(gs_cl_queue *queue) { return !atomic_exchange(&queue->collecting, true); }

static unsigned sweep_patience(const gs_cl_queue *queue) {
  return queue->in_order ? IN_ORDER_SWEEP_PATIENCE : UINT_MAX;
}

static void collect(gs_cl_queue *queue, unsigned patience) {
  if (!(queue->newest || queue->oldest) || !claim(queue)) return;
  if (!closed) retire_finished(queue, patience);
  queue->collecting = false;
}

void gs_cl_collect(gs_cl_queue *queue) {
  if (!(queue->newest || queue->oldest) || !gs_enter_runtime()) return;
  int saved = errno;
  collect(queue, queue->in_order ? 0 : CALLER_PATIENCE);
  gs_leave_runtime();
  errno = saved;
}

// Stops collection for good. What is unfinished then is counted by the pipeline, and never
// released.
static void close_queues(void) {
  if (atomic_exchange(&closed, true)) return;
  uint64_t deadline = gs_now() + CLOSING_NS;
  size_t count;
  gs_cl_queue *queues = gs_cl_all_queues(&count);
  for (gs_cl_queue *queue = queues; queue < queues + count; queue++) {
    bool claimed;
    while (!(claimed = claim(queue)) && gs_now() < deadline) {
      nanosleep(&(struct timespec){.tv_nsec = 100 * 1000}, NULL);
    }
    if (claimed) retire_finished(queue, sweep_patience(queue));
  }
}

void gs_cl_poll(bool last) {
  static uint64_t last_sweep;
  static bool guarded;
  if (last) {
    close_queues();
    return;
  }
  size_t count;
  gs_cl_queue *queues = gs_cl_all_queues(&count);
  if (count) gs_guard_exit(&guarded);
  uint64_t now = gs_now();
  bool sweep = now - last_sweep >= SWEEP_NS;
  if (sweep) last_sweep = now;
  for (gs_cl_queue *queue = queues; queue < queues + count; queue++) {
    collect(queue, sweep ? sweep_patience(queue) : queue->in_order ? 0 : POLL_PATIENCE);
  }
}
