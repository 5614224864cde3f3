#include "flight/queues.h"

#include <pthread.h>
#include <stdatomic.h>

#include "tables/handle_map.h"
#include "tables/lock.h"
#include "tables/pool.h"

enum {
  MAX_LISTED = GS_MAX_COMMANDS / 4,  // of one queue
  KEPT_OLDEST = 8,                   // when that is reached; the rest are the newest
  ENDED_SUSPECTS = 8,
};

// Both are numbered from 1. A queue's lock guards it and its commands, here and in the file.
typedef struct {
  _Alignas(64) gs_brief_lock lock;
  uint16_t oldest, newest, listed, followed;
  uint16_t first_freed, last_freed;  // they go back to the pool together, as the lock is let go
  uint64_t unlisted_until, unseen_until;
  gs_queue_description description;

  // Commands that have ended since the last good wait, and may yet be blamed.
  uint32_t ended_count;
  struct ended {
    uint32_t name, subject, site, operation;
    uint64_t count;
  } ended[ENDED_SUSPECTS];
  uint64_t ended_others, ended_until;
} queue;

typedef struct {
  _Atomic uint32_t next_spare;
  _Atomic uint16_t queue;
  uint16_t older, newer;
  bool any_done, any_failed, may_repeat;
  uint32_t promised, batch;
} command;

static queue queues[GS_MAX_QUEUES + 1];
static command commands[GS_MAX_COMMANDS + 1];
static gs_pool spares;
static atomic_bool ran_out;

static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;
static gs_handle_map numbers;
static _Atomic uint16_t queue_count;
static atomic_bool any_blocks, any_unseen;

// Of the commands that had taken long, and have ended since gs_pass_on_progress last looked: when
// the first was enqueued, and when the last ended.
static _Atomic uint64_t backlog_from = UINT64_MAX, backlog_until;

// When a command was last seen to wait for a compiler, and when that one was enqueued.
static _Atomic uint64_t compiling_at, compiling_from;

static _Atomic uint32_t *link_of(uint32_t number) { return &commands[number].next_spare; }

static gs_entry *entry_of(uint16_t command) { return &gs_flight->commands[command - 1]; }

static gs_queue *stored(const queue *q) { return &gs_flight->queues[q - queues - 1]; }

static queue *lock(uint16_t number) {
  gs_lock(&queues[number].lock);
  return &queues[number];
}

static void return_freed(queue *q) {
  if (q->first_freed) gs_pool_return(&spares, q->first_freed, q->last_freed, link_of);
  q->first_freed = 0;
}

static void unlock(queue *q) {
  return_freed(q);
  gs_unlock(&q->lock);
}

// From here on, a static function needs the queue's lock.

static void unlist(queue *q, uint16_t number) {
  command *gone = &commands[number];
  *(gone->older ? &commands[gone->older].newer : &q->oldest) = gone->newer;
  *(gone->newer ? &commands[gone->newer].older : &q->newest) = gone->older;
  q->listed--;
  q->followed -= gone->promised != 0;
  atomic_store_explicit(&gone->queue, 0, memory_order_relaxed);
  gs_entry_clear(entry_of(number));
  atomic_store_explicit(link_of(number), q->first_freed, memory_order_relaxed);
  if (!q->first_freed) q->last_freed = number;
  q->first_freed = number;
}

static void count_unlisted(queue *q, uint64_t count, uint64_t from, uint64_t until) {
  gs_queue *file = stored(q);
  if (!file->unlisted || from < file->unlisted_from) file->unlisted_from = from;
  if (until > q->unlisted_until) q->unlisted_until = until;
  file->unlisted += count;
}

// A hang is most often at the front of a queue, and a crash at its back.
static void unlist_from_the_middle(queue *q) {
  uint16_t number = q->oldest;
  for (int i = 0; number && i < KEPT_OLDEST; i++) number = commands[number].newer;
  const gs_entry *entry = number ? entry_of(number) : NULL;
  if (!entry || !entry->end) return;
  count_unlisted(q, 1 + entry->repeats, entry->start, entry->repeats ? entry->end : entry->start);
  unlist(q, number);
}

static uint16_t take_entry(queue *q) {
  return q->listed < MAX_LISTED ? gs_pool_take(&spares, GS_MAX_COMMANDS, link_of) : 0;
}

__attribute__((noinline)) static uint16_t list(queue *q, gs_entry *call, uint32_t batch,
                                               bool may_repeat) {
  uint16_t number = take_entry(q);
  if (!number) {
    if (q->listed < MAX_LISTED) ran_out = true;
    unlist_from_the_middle(q);
    return_freed(q);
    number = take_entry(q);
  }
  if (!number) {
    count_unlisted(q, 1, call->start, call->start);
    return 0;
  }
  command *added = &commands[number];
  atomic_store_explicit(&added->queue, (uint16_t)(q - queues), memory_order_relaxed);
  added->older = q->newest;
  added->newer = added->any_done = added->any_failed = 0;
  added->promised = !may_repeat && call->followed;
  q->followed += added->promised;
  added->may_repeat = may_repeat;
  added->batch = batch;
  *(q->newest ? &commands[q->newest].newer : &q->oldest) = number;
  q->newest = number;
  q->listed++;
  call->queue = (uint16_t)(q - queues);
  gs_entry_copy(entry_of(number), call);
  gs_flight_use(GS_COMMANDS, number);
  return number;
}

static bool is_listed(gs_position position) {
  return position.command &&
         atomic_load_explicit(&commands[position.command].queue, memory_order_relaxed) ==
             position.queue &&
         entry_of(position.command)->id == position.call;
}

static void remember_suspect(queue *q, const gs_entry *entry) {
  struct ended *at = q->ended, *end = at + q->ended_count;
  while (at < end &&
         (at->subject != entry->subject || at->site != entry->site || at->name != entry->name)) {
    at++;
  }
  if (at == end && q->ended_count < ENDED_SUSPECTS) {
    q->ended[q->ended_count++] =
        (struct ended){entry->name, entry->subject, entry->site, entry->operation, 0};
  }
  *(at < q->ended + ENDED_SUSPECTS ? &at->count : &q->ended_others) += 1 + entry->repeats;
  if (entry->start > q->ended_until) q->ended_until = entry->start;
}

static void forget_suspects(queue *q) { q->ended_others = q->ended_count = 0; }

static void note_backlog(uint64_t enqueued, uint64_t now) {
  if (now > backlog_until) backlog_until = now;
  for (uint64_t from = backlog_from; enqueued < from;) {
    if (atomic_compare_exchange_weak(&backlog_from, &from, enqueued)) break;
  }
}

// Work that is done as soon as it comes says nothing about a wait that has lasted long.
static void note_progress(queue *q, uint64_t enqueued, uint64_t now) {
  gs_queue *file = stored(q);
  uint64_t stall_ns = gs_flight->header.stall_ns;
  bool is_backlog = now >= enqueued + stall_ns / 4;
  if (is_backlog && stall_ns) note_backlog(enqueued, now);
  if (now <= file->progress_at) return;
  file->progress_at = now;
  if (is_backlog) file->backlog_at = now;
}

static void end(queue *q, uint16_t number, bool is_cleared, uint64_t now) {
  if (!is_cleared && (q->description.fails_late || commands[number].any_failed)) {
    remember_suspect(q, entry_of(number));
  }
  note_progress(q, entry_of(number)->start, now);
  unlist(q, number);
}

// Ends the commands whose calls had returned by a time.
static void end_until(queue *q, uint64_t time, bool is_cleared, uint64_t now) {
  for (uint16_t number = q->oldest, next; number; number = next) {
    const gs_entry *entry = entry_of(number);
    next = commands[number].newer;
    if (entry->start > time) break;
    if (entry->end && entry->end <= time) end(q, number, is_cleared, now);
  }
  if (q->unlisted_until <= time) stored(q)->unlisted = 0;
}

static void drop_unfollowed(queue *q, uint64_t before) {
  for (uint16_t number = q->oldest, next; number; number = next) {
    next = commands[number].newer;
    uint64_t returned = entry_of(number)->end;
    if (!commands[number].promised && returned && returned < before) unlist(q, number);
  }
  if (!q->followed && q->unlisted_until < before) stored(q)->unlisted = 0;
}

static void clear(queue *q, uint64_t start, uint64_t now) {
  end_until(q, start, true, now);
  if (q->ended_until <= start) forget_suspects(q);
}

// The earliest command that is known to be unfinished says the most, for as long as that is news.
static void note_busy(queue *q, uint64_t before, uint64_t now) {
  gs_queue *file = stored(q);
  if (!q->oldest && !file->unlisted) return;
  if (before <= file->busy_before || file->busy_at < file->progress_at ||
      (q->oldest && file->busy_before < entry_of(q->oldest)->start) ||
      (int64_t)(now - file->busy_at) > GS_NEWS_NS) {
    file->busy_before = before;
    file->busy_at = now;
  }
}

// Queues

uint16_t gs_queue_find(uint64_t key) { return gs_handle_get(&numbers, (const void *)key); }

// Prefers one that is empty, and else takes one whose work nobody will ever hear of.
static uint16_t reclaim(void) {
  static uint16_t hand;
  for (unsigned tries = 0; tries < 2 * GS_MAX_QUEUES; tries++) {
    queue *q = lock(hand++ % GS_MAX_QUEUES + 1);
    if (tries >= GS_MAX_QUEUES && !q->followed) drop_unfollowed(q, UINT64_MAX);
    bool is_empty = !q->listed;
    if (is_empty) gs_handle_remove(&numbers, (const void *)q->description.key);
    unlock(q);
    if (is_empty) return q - queues;
  }
  return 0;
}

__attribute__((noinline)) uint16_t gs_queue_add(const gs_queue_description *description) {
  pthread_mutex_lock(&adding);
  uint16_t number = gs_queue_find(description->key);
  if (!number && (number = queue_count < GS_MAX_QUEUES ? ++queue_count : reclaim())) {
    queue *q = lock(number);
    q->description = *description;
    if (description->blocks) any_blocks = true;
    forget_suspects(q);
    *stored(q) = (gs_queue){.label = description->label,
                            .api = description->api,
                            .device = description->device,
                            .in_order = description->in_order};
    unlock(q);
    gs_flight_use(GS_QUEUES, number);
    if (!gs_handle_put(&numbers, (const void *)description->key, number)) number = 0;
  }
  pthread_mutex_unlock(&adding);
  return number;
}

void gs_queue_forget(uint16_t number) {
  if (!number) return;
  queue *q = lock(number);
  gs_handle_remove(&numbers, (const void *)q->description.key);
  q->description.key = 0;
  forget_suspects(q);
  drop_unfollowed(q, UINT64_MAX);
  unlock(q);
}

// Commands

uint16_t gs_command_begin(uint16_t number, gs_entry *call, uint32_t batch) {
  queue *q = lock(number);
  uint16_t added = list(q, call, batch, false);
  unlock(q);
  return added;
}

static void end_if_done(queue *q, gs_position position, uint64_t now) {
  const command *own = &commands[position.command];
  if (own->promised || !own->any_done || !entry_of(position.command)->end) return;
  end(q, position.command, false, now);
  if (q->description.in_order) end_until(q, position.start, false, now);
}

__attribute__((noinline)) void gs_command_returned(gs_position position, const gs_entry *call,
                                                   bool is_outstanding) {
  queue *q = lock(position.queue);
  if (!is_listed(position)) {
    stored(q)->unlisted -= !position.command && !is_outstanding && stored(q)->unlisted;
  } else if (!is_outstanding) {
    unlist(q, position.command);
  } else {
    gs_entry *entry = entry_of(position.command);
    entry->subject = call->subject;
    entry->bytes = call->bytes;
    entry->operation = call->operation;
    __atomic_store_n(&entry->end, call->end, __ATOMIC_RELEASE);
    end_if_done(q, position, call->end);
  }
  unlock(q);
}

static bool is_alike(const gs_entry *a, const gs_entry *b) {
  return a->subject == b->subject && a->site == b->site && a->name == b->name &&
         a->batch == b->batch && a->bytes == b->bytes;
}

uint16_t gs_command_add(uint16_t number, gs_entry *call, uint32_t batch, bool may_repeat) {
  queue *q = lock(number);
  uint16_t added = q->newest;
  if (may_repeat && added && commands[added].may_repeat && is_alike(entry_of(added), call)) {
    entry_of(added)->repeats++;
    entry_of(added)->end = call->end;
  } else {
    added = list(q, call, batch, may_repeat);
  }
  unlock(q);
  return added;
}

void gs_command_expect(gs_position position) {
  if (!position.command) return;
  queue *q = lock(position.queue);
  if (is_listed(position) && !commands[position.command].promised++) {
    q->followed++;
    entry_of(position.command)->followed = true;
  }
  unlock(q);
}

void gs_command_settle(gs_position position, gs_piece_outcome outcome, uint64_t now) {
  if (!position.queue) return;
  queue *q = lock(position.queue);
  command *own = &commands[position.command];
  if (is_listed(position) && own->promised) {
    own->any_done |= outcome != GS_PIECE_UNKNOWN;
    own->any_failed |= outcome == GS_PIECE_FAILED;
    if (!--own->promised) {
      q->followed--;
      entry_of(position.command)->followed = false;
    }
    end_if_done(q, position, now);
  } else if (outcome != GS_PIECE_UNKNOWN && stored(q)->unlisted &&
             position.start >= stored(q)->unlisted_from && position.start <= q->unlisted_until) {
    stored(q)->unlisted--;
    note_progress(q, position.start, now);
    if (q->description.in_order) end_until(q, position.start, false, now);
  }
  unlock(q);
}

// What the runtime tells

static void clear_scope(uint8_t api, const void *scope, bool only_blocking, uint64_t start,
                        uint64_t now) {
  for (uint16_t number = queue_count; number; number--) {
    queue *q = lock(number);
    const gs_queue_description *its = &q->description;
    if (its->api == api && its->scope == scope && (its->blocks || !only_blocking)) {
      clear(q, start, now);
    }
    unlock(q);
  }
}

// What waits for a default queue has waited for those that block it too.
static void unlock_after_wait(queue *q, uint64_t start, uint64_t now) {
  gs_queue_description its = q->description;
  unlock(q);
  if (its.is_default && any_blocks) clear_scope(its.api, its.scope, true, start, now);
}

void gs_position_reached(gs_position position, uint64_t now) {
  if (!position.queue) return;
  queue *q = lock(position.queue);
  if (is_listed(position)) end(q, position.command, true, now);
  if (q->description.in_order) clear(q, position.start, now);
  unlock_after_wait(q, position.start, now);
}

void gs_position_pending(gs_position position, uint64_t now) {
  if (!position.queue) return;
  queue *q = lock(position.queue);
  note_busy(q, position.start, now);
  unlock(q);
}

void gs_command_let_go(uint16_t number, uint64_t call, uint64_t held_since, uint64_t now) {
  if (!number || number > queue_count) return;
  queue *q = lock(number);
  uint16_t at = q->oldest;
  while (at && entry_of(at)->id != call && !commands[at].promised) at = commands[at].newer;
  if (!at || entry_of(at)->id == call || !q->description.in_order)
    note_progress(q, held_since, now);
  unlock(q);
}

// Such a command may have hung with all of the device's threads, and nobody would have seen it.
static bool is_behind_unfollowed_work(gs_position position) {
  queue *q = lock(position.queue);
  uint16_t device = q->description.device;
  unlock(q);
  bool found = false;
  for (uint16_t number = queue_count; number && !found; number--) {
    q = lock(number);
    found = number != position.queue && q->description.device == device && q->oldest &&
            !commands[q->oldest].promised && entry_of(q->oldest)->start < position.start;
    unlock(q);
  }
  return found;
}

void gs_position_compiling(gs_position position, uint64_t now) {
  bool is_old = now >= position.start + gs_flight->header.stall_ns / 2;
  if (!position.queue || (is_old && is_behind_unfollowed_work(position))) return;
  compiling_from = position.start;
  compiling_at = now;
  queue *q = lock(position.queue);
  uint64_t compiled_at = __atomic_load_n(&gs_flight->header.compiled_at, __ATOMIC_RELAXED);
  if (compiled_at > position.start) note_progress(q, position.start, compiled_at);
  unlock(q);
}

uint64_t gs_queues_compiling_since(uint64_t now) {
  return compiling_at && now < compiling_at + GS_NEWS_NS ? compiling_from : 0;
}

// The queue may have come as far as its first followed command, or else its newest.
static bool may_wait_for(const queue *q, uint64_t enqueued) {
  uint16_t at = q->oldest;
  while (at != q->newest && !commands[at].promised) at = commands[at].newer;
  return at && (entry_of(at)->repeats ? entry_of(at)->end : entry_of(at)->start) > enqueued;
}

void gs_queue_moved(uint16_t number, uint64_t enqueued, uint64_t now) {
  if (!number) return;
  queue *q = lock(number);
  note_progress(q, enqueued, now);
  unlock(q);
}

void gs_command_is_unseen(uint16_t number, uint64_t start) {
  if (!number) return;
  queue *q = lock(number);
  if (start > q->unseen_until) q->unseen_until = start;
  unlock(q);
  if (!any_unseen) any_unseen = true;
}

// Each command but the last may have taken almost as long as a stall.
static bool may_move_unseen(const queue *q, uint64_t now) {
  if (!q->oldest || entry_of(q->oldest)->start > q->unseen_until) return false;
  uint64_t count = stored(q)->unlisted;
  for (uint16_t at = q->oldest; at; at = commands[at].newer) count += 1 + entry_of(at)->repeats;
  uint64_t waited = now > q->unseen_until ? now - q->unseen_until : 0;
  return waited / gs_flight->header.stall_ns + 1 < count;
}

void gs_pass_on_progress(uint64_t now) {
  for (uint16_t number = any_unseen ? queue_count : 0; number; number--) {
    queue *q = lock(number);
    if (may_move_unseen(q, now)) note_progress(q, entry_of(q->oldest)->start, now);
    unlock(q);
  }
  uint64_t from = atomic_exchange(&backlog_from, UINT64_MAX), until = backlog_until;
  for (uint16_t number = queue_count; number && from != UINT64_MAX; number--) {
    queue *q = lock(number);
    gs_queue *file = stored(q);
    if (may_wait_for(q, from)) {
      if (until > file->progress_at) file->progress_at = until;
      if (until > file->backlog_at) file->backlog_at = until;
    }
    unlock(q);
  }
}

__attribute__((noinline)) void gs_queue_waited(uint16_t number, uint64_t start, uint64_t now,
                                               bool only_in_order) {
  if (!number) return;
  queue *q = lock(number);
  if (!only_in_order || q->description.in_order) clear(q, start, now);
  unlock_after_wait(q, start, now);
}

void gs_scope_waited(uint8_t api, const void *scope, uint64_t start, uint64_t now) {
  clear_scope(api, scope, false, start, now);
}

void gs_some_command_is_unfinished(uint8_t api, uint64_t now) {
  uint32_t found = 0, count = 0;
  for (uint16_t number = queue_count; number; number--) {
    queue *q = lock(number);
    if (q->description.api == api && (q->followed || stored(q)->unlisted)) {
      found = number;
      count += q->followed + stored(q)->unlisted;
    }
    unlock(q);
  }
  if (count == 1) gs_position_pending((gs_position){.start = now, .queue = found}, now);
}

// Readers

bool gs_queue_ends_unfollowed(uint16_t number) {
  if (!number) return false;
  queue *q = lock(number);
  bool is_so = q->newest && !commands[q->newest].promised;
  unlock(q);
  return is_so;
}

uint64_t gs_queues_empty_since(void) {
  uint64_t since = 0;
  for (uint16_t number = queue_count; number && since != UINT64_MAX; number--) {
    queue *q = lock(number);
    uint64_t its = q->listed || stored(q)->unlisted ? UINT64_MAX : stored(q)->progress_at;
    unlock(q);
    if (its > since) since = its;
  }
  return since;
}

static void read_suspects(const queue *q, gs_suspect_reader *read, void *reader) {
  for (const struct ended *at = q->ended; at < q->ended + q->ended_count; at++) {
    read(reader,
         &(gs_entry){.name = at->name,
                     .subject = at->subject,
                     .site = at->site,
                     .operation = (uint8_t)at->operation},
         at->count);
  }
  for (uint16_t at = q->oldest; at; at = commands[at].newer) {
    if (entry_of(at)->end) read(reader, entry_of(at), 1 + entry_of(at)->repeats);
  }
  uint64_t nameless = q->ended_others + stored(q)->unlisted;
  if (nameless) read(reader, &(gs_entry){0}, nameless);
}

void gs_read_suspects(uint8_t api, gs_suspect_reader *read, void *reader) {
  for (uint16_t number = 1; number <= queue_count; number++) {
    queue *q = lock(number);
    if (q->description.api == api) read_suspects(q, read, reader);
    unlock(q);
  }
}

uint32_t gs_command_batch(uint32_t index, uint64_t call, uint64_t *batch_id) {
  uint16_t number = index < GS_MAX_COMMANDS ? commands[index + 1].queue : 0;
  if (!number) return 0;
  gs_position position = {.call = call, .queue = number, .command = (uint16_t)(index + 1)};
  queue *q = lock(number);
  uint32_t batch = is_listed(position) ? commands[position.command].batch : 0;
  if (batch) *batch_id = entry_of(position.command)->batch;
  unlock(q);
  return batch;
}

void gs_queues_make_room(uint64_t before) {
  if (!atomic_exchange(&ran_out, false)) return;
  for (uint16_t number = queue_count; number; number--) {
    queue *q = lock(number);
    drop_unfollowed(q, before);
    unlock(q);
  }
}
