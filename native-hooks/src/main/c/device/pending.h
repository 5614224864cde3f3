// Device work that has been submitted and not yet recorded. The back ends share one bounded store,
// and say only whether a command is done, and when it ran. To add a command takes no lock, and
// nothing waits for the device.
#ifndef GPUSPAN_DEVICE_PENDING_H
#define GPUSPAN_DEVICE_PENDING_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { GS_MAX_PENDING = 1 << 17, GS_PENDING_BYTES = 184 };

// A back end's part. A command is a structure of its own, of at most GS_PENDING_BYTES.
typedef struct {
  // `is_oldest` is set unless an earlier command of its list is unfinished. Only that one is news
  // to the watch for stalls.
  bool (*is_done)(void *command, bool is_oldest);

  // Optional. Writes the device record of a command that is done or abandoned, or withdraws it.
  void (*write)(void *command, uint64_t now);

  atomic_bool is_closed;  // after the last poll, when neither function is called any more

  // The rest is pending.c's own.
  struct gs_pending_list *_Atomic lists;
  uint64_t last_sweep;
} gs_pending_source;

// Commands that finish roughly in order, such as one queue's. It starts empty when zeroed, and must
// stay in place for good.
typedef struct gs_pending_list {
  atomic_bool in_order;  // only by failing can a command finish before an earlier one

  // The rest is pending.c's own.
  atomic_bool is_checking, is_writing;
  _Atomic uint32_t newest;  // a stack that submitting threads push on
  struct gs_pending_chain {
    _Atomic uint32_t first;
    uint32_t last;
  } running, done;  // they belong to the thread that set `is_checking`
  gs_pending_source *_Atomic source;
  struct gs_pending_list *next;
} gs_pending_list;

// Returns room for a command, or NULL if there is none. Either add it or discard it.
void *gs_pending_new(void);
void gs_pending_add(gs_pending_source *source, gs_pending_list *list, void *command);
void gs_pending_discard(void *command);

// From 1 to GS_MAX_PENDING, for what a back end keeps with a place from one command to the next.
uint32_t gs_pending_number(const void *command);

static inline bool gs_pending_any(const gs_pending_list *list) {
  return list->newest || list->running.first || list->done.first;
}

// For a thread that has just waited. The first writes what is done. The second only finds that out,
// in all lists, and leaves the writing to a poll. Both pass over a list that another thread is at.
void gs_pending_collect(gs_pending_list *list);
void gs_pending_check(gs_pending_source *source);

// Asks about every command, however many are unfinished.
void gs_pending_collect_all(gs_pending_list *list);

// Has the next poll write every command, done or not, because its queue is gone.
void gs_pending_abandon(gs_pending_list *list);

// Collects from all lists, on one thread at a time. `last` closes the source, and the batches count
// what is left as unfinished.
void gs_pending_poll(gs_pending_source *source, bool last);

// Opens a closed source again, and forgets what was left.
void gs_pending_reopen(gs_pending_source *source);

#endif
