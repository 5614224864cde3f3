#include "calls/adoption.h"

#include <pthread.h>

#include "record/clock.h"
#include "record/loss.h"
#include "record/settings.h"
#include "tables/pool.h"
#include "threads/entries.h"

enum { MAX_COMMAND_FIELDS = 12, LOCKS = 16, SOON_NS = 100 * 1000 * 1000 };

// An origin's number is its slot's in the low half, and the slot's generation in the high one.
typedef struct {
  _Atomic uint64_t state;  // the generation in the high half, and the holds in the low one
  _Atomic uint32_t next_spare;
  gs_name site;
  gs_origin origin;
  gs_context context;
  uint64_t due;  // when its place in `lingering` ends, or 0
  uint32_t earlier, later;
  atomic_bool has_failure;
  uint16_t field_count;  // these two need the slot's lock
  uint64_t fields[MAX_COMMAND_FIELDS];
} slot;

// They are numbered from 1. Pages are touched only as they are needed.
static slot slots[GS_MAX_SHARED_ORIGINS + 1];
static gs_pool spares;
static struct { _Alignas(64) pthread_mutex_t mutex; } locks[LOCKS];

// The origins that are to be dropped soon, in the order in which they are due.
static struct {
  pthread_mutex_t lock;
  uint32_t first, last;
} lingering = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Atomic uint32_t *link_of(uint32_t number) { return &slots[number].next_spare; }

static slot *slot_of(gs_shared_origin origin) { return &slots[(uint32_t)origin]; }

static pthread_mutex_t *lock_of(gs_shared_origin origin) { return &locks[origin % LOCKS].mutex; }

static bool is_live(gs_shared_origin origin, uint64_t state) {
  return (uint32_t)state && state >> 32 == origin >> 32;
}

// Sharing

gs_shared_origin gs_share_origin(void) {
  gs_call *call = gs_current_call();
  if (!call || !call->lane) return 0;
  if (call->lane->adopted) return call->lane->adopted;
  if (call->shared) return call->shared;
  uint32_t number = gs_pool_take(&spares, GS_MAX_SHARED_ORIGINS, link_of);
  if (!number) return 0;
  slot *shared = &slots[number];
  gs_batch *batch = gs_batch_of_call(call);
  shared->origin = batch ? gs_batch_hold(batch, &call->record, call->too_many) : (gs_origin){0};
  shared->context = call->lane->context;
  shared->site = gs_lane_site(call->lane);
  shared->has_failure = false;
  shared->field_count = 0;
  uint64_t generation = ((shared->state >> 32) + 1) << 32;
  shared->state = generation | 1;
  return call->shared = generation | number;
}

bool gs_origin_lasts(gs_shared_origin origin) { return is_live(origin, slot_of(origin)->state); }

bool gs_hold_origin(gs_shared_origin origin) {
  for (uint64_t state = slot_of(origin)->state; is_live(origin, state);) {
    if (atomic_compare_exchange_weak(&slot_of(origin)->state, &state, state + 1)) return true;
  }
  return false;
}

__attribute__((noinline)) void gs_drop_origin(gs_shared_origin origin) {
  if (!origin || (uint32_t)--slot_of(origin)->state) return;
  gs_batch_let_go(&slot_of(origin)->origin);
  gs_pool_return(&spares, (uint32_t)origin, (uint32_t)origin, link_of);
}

// It needs the list's lock.
static void stop_lingering(uint32_t number) {
  slot *leaving = &slots[number];
  *(leaving->earlier ? &slots[leaving->earlier].later : &lingering.first) = leaving->later;
  *(leaving->later ? &slots[leaving->later].earlier : &lingering.last) = leaving->earlier;
  leaving->due = 0;
  gs_drop_origin(number);
}

void gs_drop_due_origins(uint64_t now) {
  pthread_mutex_lock(&lingering.lock);
  while (lingering.first && slots[lingering.first].due <= now) stop_lingering(lingering.first);
  pthread_mutex_unlock(&lingering.lock);
}

void gs_drop_origin_early(gs_shared_origin origin) {
  if (!origin) return;
  pthread_mutex_lock(&lingering.lock);
  if (gs_origin_lasts(origin) && slot_of(origin)->due) stop_lingering((uint32_t)origin);
  pthread_mutex_unlock(&lingering.lock);
}

void gs_drop_origin_soon(gs_shared_origin origin) {
  if (!origin) return;
  uint64_t now = gs_now();
  gs_drop_due_origins(now);  // the drain thread may be short of processor time
  pthread_mutex_lock(&lingering.lock);
  if (slot_of(origin)->due) {
    gs_drop_origin(origin);  // one hold is enough
  } else {
    slot_of(origin)->due = now + SOON_NS;
    slot_of(origin)->earlier = lingering.last;
    slot_of(origin)->later = 0;
    *(lingering.last ? &slots[lingering.last].later : &lingering.first) = (uint32_t)origin;
    lingering.last = (uint32_t)origin;
  }
  pthread_mutex_unlock(&lingering.lock);
}

// Adopting

gs_shared_origin gs_adopt(gs_shared_origin origin) {
  gs_shared_origin before = gs_this_thread.adopted;
  gs_this_thread.adopted = origin;
  return before;
}

void gs_find_origins_with(gs_origin_finder *find) { gs_this_thread.find_origin = find; }

static gs_shared_origin origin_of_next_call(const gs_thread *thread, gs_operation operation) {
  gs_shared_origin found = thread->adopted;
  if (!found && thread->find_origin) found = thread->find_origin(operation);
  return gs_origin_lasts(found) ? found : 0;
}

gs_shared_origin gs_current_origin(gs_operation operation) {
  const gs_thread *thread = &gs_this_thread;
  if (!gs_inside_call()) return origin_of_next_call(thread, operation);
  for (const gs_call *call = thread->call; call; call = call->outer) {
    if (call->shared) return call->shared;
  }
  return thread->lane ? thread->lane->adopted : 0;
}

// A runtime calls only the layers beneath it. Any other call on its thread is the application's,
// from a callback.
static bool is_beneath_runtime(const gs_record *call) {
  return call->layer == GS_DRIVER || call->api == GS_HSA;
}

__attribute__((noinline)) void gs_begin_adopted(gs_call *call) {
  if (!call->thread->adopted && !is_beneath_runtime(&call->record)) return;
  gs_lane *lane = call->lane;
  gs_shared_origin origin = origin_of_next_call(call->thread, call->record.operation);
  if (!gs_hold_origin(origin)) {
    if (call->thread->find_origin) gs_put(&call->record, &GS_OWNER_UNKNOWN, true);
    return;
  }
  const slot *shared = slot_of(origin);
  lane->adopted = origin;
  lane->context = shared->context;
  lane->parent = shared->origin.id;
  lane->found_site = shared->site;
}

// An outermost call goes to its batch together with those inside it, which would lack it until
// then.
__attribute__((noinline)) void gs_add_adopted(gs_call *call) {
  gs_lane *lane = call->lane;
  gs_record *record = &call->record;
  gs_adopted_calls *calls = &lane->adopted_calls;
  slot *shared = slot_of(lane->adopted);
  gs_put(record, &GS_OS_THREAD, lane->caller.os_thread);
  if (call->entry) gs_entry_update(call->entry, lane, record);
  gs_batch_count(&calls->spans, 1);
  calls->failed |= record->error != 0;
  if (call->too_many) {
    calls->too_many++;
  } else if (gs_chain_append(&calls->records, record, call->message)) {
    lane->counts.recorded++;
  } else {
    calls->lost++;
  }
  if (lane->depth > 1) return;
  if (calls->failed) shared->has_failure = true;
  if (!gs_batch_add_calls(&shared->origin, calls, record->end) && gs_recording) {
    gs_count_loss(GS_LOSS_NO_PARENT, calls->spans);
  }
  gs_chain_free(&calls->records);
  *calls = (gs_adopted_calls){0};
  gs_drop_origin(lane->adopted);
  lane->adopted = 0;
}

bool gs_origin_has_failure(gs_shared_origin origin) {
  return origin && slot_of(origin)->has_failure;
}

// What the adopter knows of the command

// Appends the fields whose keys are new, as far as there is room. Returns how many there are then.
static uint16_t merge(uint64_t *to, uint16_t count, uint16_t room, const uint64_t *from,
                      uint16_t added) {
  const uint16_t before = count;
  for (const uint64_t *field = from; field < from + added && count < room; field++) {
    uint16_t same = 0;
    while (same < before && to[same] >> 56 != *field >> 56) same++;
    if (same == before) to[count++] = *field;
  }
  return count;
}

void gs_describe_command(gs_shared_origin origin, const gs_record *fields) {
  if (!gs_hold_origin(origin)) return;
  slot *shared = slot_of(origin);
  pthread_mutex_lock(lock_of(origin));
  shared->field_count = merge(shared->fields, shared->field_count, MAX_COMMAND_FIELDS,
                              fields->fields, fields->field_count);
  pthread_mutex_unlock(lock_of(origin));
  gs_drop_origin(origin);
}

void gs_put_command_fields(gs_shared_origin origin, gs_record *work) {
  const slot *shared = slot_of(origin);
  pthread_mutex_lock(lock_of(origin));
  work->field_count =
      merge(work->fields, work->field_count, GS_MAX_FIELDS, shared->fields, shared->field_count);
  pthread_mutex_unlock(lock_of(origin));
}
