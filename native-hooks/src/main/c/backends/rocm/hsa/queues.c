#include "backends/rocm/hsa/queues.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "backends/driver/kfd.h"
#include "backends/rocm/hsa/calls.h"
#include "backends/rocm/hsa/flights.h"

typedef struct {
  _Atomic uint64_t number;  // the packet's index + 1, or 0 when free
  gs_origin origin;
  uint64_t time;  // 0 for a packet whose times nobody wants
} ticket;

typedef struct {
  gs_hsa_queue *_Atomic queue;  // NULL unless in use
  bool taken;
  const gs_hsa_agent *gpu;
  uint64_t id, size;
  gs_kfd_counters hardware;
  ticket *tickets;  // 2 * size of them, because a place is reserved before it is free
} proxy;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;  // guards `taken`
static proxy proxies[GS_HSA_TRACKS - 1];
static atomic_int proxies_used;
static bool waits_for_room;

static int track_of(const proxy *p) { return (int)(p - proxies) + 1; }

static ticket *ticket_of(const proxy *p, uint64_t index) {
  return &p->tickets[index & (2 * p->size - 1)];
}

static proxy *proxy_of(const gs_hsa_queue *queue) {
  int used = queue ? atomic_load_explicit(&proxies_used, memory_order_acquire) : 0;
  for (proxy *p = proxies; p < proxies + used; p++) {
    if (atomic_load_explicit(&p->queue, memory_order_acquire) == queue) return p;
  }
  return NULL;
}

static void report_unseen_queue(void) {
  GS_NOTICE_ONCE(
      "an HSA queue cannot be intercepted, so its kernels get no device spans: it is cooperative, "
      "or this ROCm made it in a way that gpuspan does not know");
}

// Reserving places

static bool is_inside_hip_launch(void) {
  const gs_call *call = gs_current_call();
  return call && call->record.api == GS_HIP && call->record.operation == GS_LAUNCH;
}

static void issue_tickets(const gs_hsa_queue *queue, uint64_t first, uint64_t count, gs_name name) {
  if (!gs_tracing(GS_DEVICE)) return;
  proxy *p = proxy_of(queue);
  // The latest HIP gets its queues from hsa_amd_queue_create, which is not replaced.
  if (!p && is_inside_hip_launch()) report_unseen_queue();
  if (!p || count > p->size) return;
  // A program that writes its own packets makes no other call that they could descend from.
  gs_call call;
  bool outermost = !gs_current_call();
  if (outermost) gs_begin(&call, GS_API, GS_HSA, GS_OTHER, name);
  uint64_t now = gs_wants_device_times(gs_current_call()) ? gs_now() : 0;
  for (uint64_t index = first; index < first + count; index++) {
    ticket *t = ticket_of(p, index);
    if (atomic_load_explicit(&t->number, memory_order_acquire)) continue;
    t->origin = (gs_origin){0};
    if (now && !gs_expect_device_work(&t->origin)) break;
    t->time = now;
    atomic_store_explicit(&t->number, index + 1, memory_order_release);
  }
  if (outermost) gs_end(&call);
}

#define DEFINE_ADD(name)                                           \
  uint64_t gs_traced_##name(gs_hsa_queue *queue, uint64_t count) { \
    uint64_t first = gs_rocr.name(queue, count);                   \
    issue_tickets(queue, first, count, GS_NAME(#name));            \
    return first;                                                  \
  }
DEFINE_ADD(hsa_queue_add_write_index_scacq_screl)
DEFINE_ADD(hsa_queue_add_write_index_scacquire)
DEFINE_ADD(hsa_queue_add_write_index_relaxed)
DEFINE_ADD(hsa_queue_add_write_index_screlease)

#define DEFINE_CAS(name)                                                               \
  uint64_t gs_traced_##name(gs_hsa_queue *queue, uint64_t expected, uint64_t index) {  \
    uint64_t first = gs_rocr.name(queue, expected, index);                             \
    if (first == expected) issue_tickets(queue, first, index - first, GS_NAME(#name)); \
    return first;                                                                      \
  }
DEFINE_CAS(hsa_queue_cas_write_index_scacq_screl)
DEFINE_CAS(hsa_queue_cas_write_index_scacquire)
DEFINE_CAS(hsa_queue_cas_write_index_relaxed)
DEFINE_CAS(hsa_queue_cas_write_index_screlease)

#define DEFINE_STORE(name)                                              \
  void gs_traced_##name(gs_hsa_queue *queue, uint64_t index) {          \
    uint64_t first = gs_rocr.hsa_queue_load_write_index_relaxed(queue); \
    issue_tickets(queue, first, index - first, GS_NAME(#name));         \
    gs_rocr.name(queue, index);                                         \
  }
DEFINE_STORE(hsa_queue_store_write_index_relaxed)
DEFINE_STORE(hsa_queue_store_write_index_screlease)

// Passing packets on

static bool redeem_ticket(proxy *p, uint64_t index, gs_hsa_work *work) {
  ticket *t = ticket_of(p, index);
  uint64_t number = atomic_load_explicit(&t->number, memory_order_acquire);
  if (!number || number > index + 1) return false;
  work->origin = t->origin;
  work->submitted = t->time;
  atomic_store_explicit(&t->number, 0, memory_order_release);
  // An older ticket came too late for its packet.
  if (number != index + 1) gs_settle(&work->origin);
  return number == index + 1;
}

static void describe(gs_hsa_work *work, const proxy *p, const gs_hsa_packet *packet,
                     uint64_t index) {
  work->operation = GS_LAUNCH;
  work->gpu = p->gpu;
  work->dispatch.kernel = gs_hsa_kernel_at(packet->kernel_object, p->gpu);
  work->dispatch.dimensions = packet->setup & 3;
  memcpy(work->dispatch.grid, packet->grid_size, sizeof packet->grid_size);
  memcpy(work->dispatch.workgroup, packet->workgroup_size, sizeof packet->workgroup_size);
  work->dispatch.lds = packet->group_segment_size;
  work->dispatch.scratch = packet->private_segment_size;
  work->dispatch.queue_id = p->id;
  work->dispatch.index = index;
}

// Only now is it known that the packet is a dispatch, and so would have been a span. Mostly the
// call that reserved its place is still in progress. If not, its batch was left out at the time.
static void skip_dispatch(void) {
  gs_call *call = gs_current_call();
  if (call) {
    gs_skip_device_work(call);
  } else if (gs_recording) {
    gs_leave_span_out();
  }
}

// Returns the completion signal that the packet is to have.
static gs_hsa_signal observe(proxy *p, const gs_hsa_packet *packet, uint64_t index, bool writable) {
  gs_hsa_work work;
  bool dispatch = (packet->header & 0xff) == GS_HSA_PACKET_TYPE_KERNEL_DISPATCH;
  bool promised = redeem_ticket(p, index, &work);
  if (promised && !work.submitted) {
    if (dispatch) skip_dispatch();
    promised = dispatch = false;
  }
  if (dispatch && promised && writable) {
    describe(&work, p, packet, index);
    return gs_hsa_follow(track_of(p), &work, packet->completion_signal);
  }
  if (promised) gs_settle(&work.origin);
  if (dispatch && gs_tracing(GS_DEVICE)) {
    gs_count_loss(promised ? GS_LOSS_NO_DEVICE_TIME : GS_LOSS_NO_ORIGIN, 1);
  }
  if (packet->completion_signal) gs_hsa_give_back(packet->completion_signal);
  return packet->completion_signal;
}

// ROCr keeps one place for a packet of its own.
static void wait_for_room(const proxy *p, uint64_t count) {
  for (;; sched_yield()) {
    uint64_t waiting = __atomic_load_n(p->hardware.written, __ATOMIC_RELAXED) -
                       __atomic_load_n(p->hardware.read, __ATOMIC_RELAXED);
    if (!waiting || waiting + count < p->size) return;
  }
}

// Old releases allow only one call of `write`, so several packets are copied as a whole.
static void on_packets(const void *data, uint64_t count, uint64_t first_index, void *context,
                       gs_hsa_packet_writer *write) {
  int saved_errno = errno;
  const gs_hsa_packet *packets = data;
  gs_hsa_packet one, *copies = count == 1 ? &one : malloc(count * sizeof one);
  for (uint64_t i = 0; i < count; i++) {
    gs_hsa_signal signal = observe(context, &packets[i], first_index + i, copies != NULL);
    if (!copies) continue;
    copies[i] = packets[i];
    copies[i].completion_signal = signal;
  }
  if (waits_for_room) wait_for_room(context, count);
  errno = saved_errno;
  write(copies ? copies : packets, count);
  if (copies != &one) free(copies);
}

// Creating and destroying

static proxy *take_proxy(void) {
  pthread_mutex_lock(&lock);
  proxy *p = proxies, *end = proxies + sizeof proxies / sizeof *proxies;
  while (p < end && p->taken) p++;
  if (p < end) p->taken = true;
  if (p < end && p - proxies == proxies_used) proxies_used++;
  pthread_mutex_unlock(&lock);
  return p < end ? p : NULL;
}

static void release(proxy *p) {
  for (uint64_t i = 0; p->tickets && i < 2 * p->size; i++) {
    if (p->tickets[i].number) gs_settle(&p->tickets[i].origin);
  }
  free(p->tickets);
  p->tickets = NULL;
  pthread_mutex_lock(&lock);
  p->taken = false;
  pthread_mutex_unlock(&lock);
}

// Returns false, having destroyed the new queue, if its packets cannot safely be followed.
static bool adopt(proxy *p, gs_hsa_queue *queue, const gs_hsa_agent *gpu) {
  p->gpu = gpu;
  p->id = queue->id;
  p->size = queue->size;
  p->hardware = gs_kfd_take_new_queue();
  p->tickets = calloc(2 * p->size, sizeof *p->tickets);
  if (!p->tickets || (waits_for_room && !p->hardware.read) ||
      gs_rocr.hsa_amd_profiling_set_profiler_enabled(queue, 1) ||
      gs_rocr.hsa_amd_queue_intercept_register(queue, on_packets, p)) {
    gs_rocr.hsa_queue_destroy(queue);
    return false;
  }
  atomic_store_explicit(&p->queue, queue, memory_order_release);
  return true;
}

int gs_traced_hsa_queue_create(gs_hsa_handle agent, uint32_t size, uint32_t type, void *on_error,
                               void *data, uint32_t scratch, uint32_t lds, gs_hsa_queue **queue) {
  const gs_hsa_agent *gpu = gs_hsa_agent_of(agent);
  bool wanted = queue && gpu && gpu->is_gpu && gs_tracing(GS_DEVICE) && !gs_hsa_serves_opencl();
  gs_call call;
  GS_HSA_BEGIN(&call, GS_OTHER, hsa_queue_create);

  // ROCr shares one cooperative queue between all who ask, so that cannot be wrapped.
  proxy *p = wanted && type != GS_HSA_QUEUE_TYPE_COOPERATIVE ? take_proxy() : NULL;
  gs_kfd_take_new_queue();
  bool intercepted = p &&
                     !gs_rocr.hsa_amd_queue_intercept_create(agent, size, type, on_error, data,
                                                             scratch, lds, queue) &&
                     adopt(p, *queue, gpu);
  if (p && !intercepted) release(p);

  int status = intercepted ? 0
                           : gs_rocr.hsa_queue_create(agent, size, type, on_error, data, scratch,
                                                      lds, queue);
  if (!status) gs_put(&call.record, &GS_QUEUE_ID, (int64_t)(*queue)->id);
  if (!status && wanted && !intercepted) report_unseen_queue();
  return gs_hsa_end(&call, status);
}

int gs_traced_hsa_queue_destroy(gs_hsa_queue *queue) {
  // Once the queue is gone, another may be created at its address.
  proxy *p = proxy_of(queue);
  if (p) atomic_store(&p->queue, NULL);
  gs_call call;
  GS_HSA_BEGIN(&call, GS_OTHER, hsa_queue_destroy);
  int status = gs_rocr.hsa_queue_destroy(queue);
  if (p && !status) {
    gs_hsa_end_track(track_of(p));
    release(p);
  }
  return gs_hsa_end(&call, status);
}

int gs_traced_hsa_amd_profiling_set_profiler_enabled(gs_hsa_queue *queue, int enable) {
  return gs_rocr.hsa_amd_profiling_set_profiler_enabled(queue, enable || proxy_of(queue));
}

// The queues of an earlier run of the runtime are let go of only now: while it shuts down, its own
// thread can still pass their packets on.
void gs_hsa_start_queues(bool must_not_fill) {
  waits_for_room = must_not_fill;
  for (proxy *p = proxies; p < proxies + proxies_used; p++) {
    if (atomic_exchange(&p->queue, NULL)) release(p);
  }
}
