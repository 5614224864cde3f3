#include "record/trace.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/ring.h"
#include "record/switches.h"

enum { IDS_PER_CLAIM = 1024, CALLS_BETWEEN_CLAIMS = 256 };

typedef struct gs_thread {
  gs_ring *ring;
  unsigned calls_until_claim;  // rings ran out; searching again on every call would be slow
  uint64_t os_id;
  uint64_t lane;
  uint64_t parent;  // the innermost call in progress, Java or native
  gs_call *call;    // the innermost native one
  gs_name kernel;
  bool wrote;
  uint64_t last_id;
} gs_thread;

static _Thread_local gs_thread this_thread;
static pthread_key_t thread_exit;
static _Atomic uint64_t ids_claimed;

static void release_ring(void *state) {
  gs_thread *thread = state;
  gs_ring_release(thread->ring);
  thread->ring = NULL;
}

bool gs_threads_start(void) { return pthread_key_create(&thread_exit, release_ring) == 0; }

__attribute__((cold, noinline)) static void claim_ring(gs_thread *thread) {
  int saved = errno;
  if (!thread->os_id) thread->lane = thread->os_id = (uint64_t)syscall(SYS_gettid);
  if (thread->calls_until_claim) {
    thread->calls_until_claim--;
  } else if (atomic_load(&gs_layers)) {
    if ((thread->ring = gs_ring_claim())) {
      pthread_setspecific(thread_exit, thread);
      gs_wake();
    } else {
      thread->calls_until_claim = CALLS_BETWEEN_CLAIMS;
    }
  }
  errno = saved;
}

static gs_thread *current_thread(void) {
  gs_thread *thread = &this_thread;
  if (!thread->ring) claim_ring(thread);
  return thread;
}

static uint64_t next_id(gs_thread *thread) {
  if (thread->last_id % IDS_PER_CLAIM == 0) {
    thread->last_id = atomic_fetch_add(&ids_claimed, IDS_PER_CLAIM);
  }
  return ++thread->last_id;
}

static void set_parent(gs_thread *thread, uint64_t parent) {
  thread->parent = parent;
  if (thread->ring) gs_ring_set_busy(thread->ring, parent ? thread->lane : 0);
}

static void commit(gs_thread *thread, const gs_record *record, const char *message) {
  if (!atomic_load_explicit(&gs_layers, memory_order_relaxed)) return;
  thread->wrote = true;
  if (thread->ring && gs_ring_write(thread->ring, record, message)) return;
  if (!(record->flags & GS_NO_SPAN)) gs_count_loss(GS_LOSS_RING_FULL, 1);
}

static void start_record(gs_record *record, gs_layer layer, gs_api api, gs_operation operation) {
  memset(record, 0, offsetof(gs_record, fields));
  record->layer = layer;
  record->api = api;
  record->operation = operation;
}

bool gs_tracing(gs_layer layer) {
  return atomic_load_explicit(&gs_layers, memory_order_relaxed) >> layer & 1;
}

void gs_begin(gs_call *call, gs_layer layer, gs_api api, gs_operation operation, gs_name name) {
  gs_thread *thread = current_thread();
  gs_record *record = &call->record;
  start_record(record, layer, api, operation);
  record->name = name;
  record->id = next_id(thread);
  record->parent = thread->parent;
  record->lane = thread->lane;
  call->message = NULL;
  call->thread = thread;
  call->outer = thread->call;
  thread->call = call;
  set_parent(thread, record->id);
  record->start = gs_now();
}

void gs_end(gs_call *call) {
  gs_record *record = &call->record;
  record->written = gs_now();
  if (!record->end) record->end = record->written;
  if (call->message) record->message_bytes = strnlen(call->message, GS_MAX_MESSAGE_BYTES);
  commit(call->thread, record, call->message);
  gs_discard(call);
}

void gs_discard(gs_call *call) {
  gs_thread *thread = call->thread;
  thread->call = call->outer;
  thread->lane = call->record.lane;  // a callback into Java may have changed it
  set_parent(thread, call->record.parent);
}

void gs_failed_call(gs_api api, gs_name name, uint64_t start, gs_name error) {
  gs_call call;
  gs_begin(&call, GS_API, api, GS_OTHER, name);
  call.record.start = start;
  call.record.error = error;
  gs_end(&call);
}

gs_call *gs_current_call(void) {
  gs_call *call = this_thread.call;
  while (call && call->record.layer != GS_API) call = call->outer;
  return call;
}

bool gs_expect_device_work(gs_origin *origin) {
  gs_call *call = gs_current_call();
  if (!call) return false;
  call->record.pending++;
  *origin = (gs_origin){call->record.id, call->record.lane, call->record.start};
  return true;
}

bool gs_inside_call(void) { return this_thread.parent != 0; }

gs_name gs_kernel_name(gs_name native) { return this_thread.kernel ? this_thread.kernel : native; }

void gs_device_record(gs_record *record, const gs_origin *origin, gs_api api,
                      gs_operation operation, gs_name name) {
  start_record(record, GS_DEVICE, api, operation);
  record->name = name;
  record->parent = origin->id;
  record->lane = origin->lane;
}

gs_name gs_copy_name(gs_name direction) {
  if (direction == GS_HOST_TO_DEVICE) return GS_NAME("copy host→device");
  if (direction == GS_DEVICE_TO_HOST) return GS_NAME("copy device→host");
  if (direction == GS_DEVICE_TO_DEVICE) return GS_NAME("copy device→device");
  return GS_NAME("copy");
}

void gs_write_as_of(gs_record *record, uint64_t now) {
  gs_thread *thread = current_thread();
  if (!record->id) record->id = next_id(thread);
  record->written = now;
  commit(thread, record, NULL);
}

void gs_write(gs_record *record) { gs_write_as_of(record, gs_now()); }

void gs_settle(const gs_origin *origin) {
  gs_record record;
  gs_device_record(&record, origin, 0, GS_OTHER, 0);
  record.flags = GS_NO_SPAN;
  gs_write(&record);
}

void gs_memory_changed(gs_api api, int64_t bytes) {
  gs_record record;
  start_record(&record, GS_API, api, bytes < 0 ? GS_FREE : GS_ALLOC);
  record.flags = GS_NO_SPAN;
  gs_put(&record, &GS_MEMORY_CHANGE, bytes);
  gs_write(&record);
}

static void attach(gs_thread *thread, uint64_t call, uint64_t lane, gs_name kernel) {
  thread->lane = lane ? lane : thread->os_id;
  thread->kernel = kernel;
  thread->wrote = false;
  set_parent(thread, call || !thread->call ? call : thread->call->record.id);
}

void gs_attach(uint64_t call, uint64_t lane, gs_name kernel) {
  attach(current_thread(), call, lane, kernel);
}

bool gs_detach(void) {
  gs_thread *thread = current_thread();
  bool wrote = thread->wrote;
  attach(thread, 0, 0, 0);
  return wrote;
}

void gs_write_java(gs_record *record) {
  gs_thread *thread = current_thread();
  if (!record->lane) record->lane = thread->os_id;
  // Java called from a native callback: the native call is the parent.
  if (!record->parent && thread->call) record->parent = thread->call->record.id;
  record->written = record->end;
  commit(thread, record, NULL);
  attach(thread, 0, 0, 0);
}
