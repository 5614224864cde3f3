#include "backends/rocm/hsa/flights.h"

#include <pthread.h>
#include <string.h>

#include "backends/rocm/hsa/calls.h"

#include "tables/hash.h"

typedef enum { RUNNING, FINISHED, TIMED, LOST, CANCELLED } stage;

typedef struct flight {
  struct flight *next;           // in a track, `landed` or `spare`
  struct flight *next_borrower;  // in `borrowers`
  gs_hsa_signal signal;          // the one submitted
  gs_hsa_signal own_signal;      // made at first need, and kept for later flights
  stage stage;
  uint64_t seen;
  gs_hsa_times ticks;
  gs_hsa_work work;
} flight;

typedef struct {
  flight *first, *last;
} list;

enum { BUCKET_BITS = 12 };

// `lock` guards all below. `collecting` is taken first, and keeps the runtime from shutting down
// while spans are written without `lock`.
static pthread_mutex_t collecting = PTHREAD_MUTEX_INITIALIZER, lock = PTHREAD_MUTEX_INITIALIZER;
static bool following;
static flight pool[GS_HSA_MAX_FLIGHTS];  // touched only as far as `pool_used`
static size_t pool_used;
static flight *spare;
static list tracks[GS_HSA_TRACKS], landed;
static int tracks_used;
static flight *_Atomic borrowers[1 << BUCKET_BITS];  // by signal; tested for NULL without the lock

static void append(list *to, flight *added) {
  added->next = NULL;
  *(to->first ? &to->last->next : &to->first) = added;
  to->last = added;
}

static flight *_Atomic *bucket_of(gs_hsa_signal signal) {
  return &borrowers[gs_scatter(signal, BUCKET_BITS)];
}

static bool borrows(const flight *f) { return f->signal != f->own_signal; }

// Unlinks and returns the flight that has borrowed the signal, if any.
static flight *take_borrower(gs_hsa_signal signal) {
  flight *_Atomic *bucket = bucket_of(signal);
  flight *before = NULL, *f = *bucket;
  while (f && f->signal != signal) before = f, f = f->next_borrower;
  if (f && before) before->next_borrower = f->next_borrower;
  if (f && !before) *bucket = f->next_borrower;
  return f;
}

static bool has_finished(const flight *f) {
  return gs_rocr.hsa_signal_load_scacquire(f->signal) < 1;
}

static void read_ticks(flight *f) {
  int status =
      f->work.operation == GS_COPY
          ? gs_rocr.hsa_amd_profiling_get_async_copy_time(f->signal, &f->ticks)
          : gs_rocr.hsa_amd_profiling_get_dispatch_time(f->work.gpu->handle, f->signal, &f->ticks);
  f->stage = status ? LOST : TIMED;
}

// Ends a running flight. The times in one of gpuspan's own signals can wait for the drain thread.
static void stop(flight *f, bool finished) {
  f->stage = finished ? FINISHED : LOST;
  f->seen = gs_now();
  if (!borrows(f)) return;
  take_borrower(f->signal);
  if (finished) read_ticks(f);
}

typedef enum { UNTIL_RUNNING, PAST_RUNNING, GIVE_UP_ON_RUNNING } extent;

// Moves what has ended from the track to `landed`.
static void sweep(list *track, extent how_far) {
  list running = {0};
  for (flight *f = track->first, *next; f; f = next) {
    next = f->next;
    if (f->stage == RUNNING) {
      bool finished = has_finished(f);
      if (finished || how_far == GIVE_UP_ON_RUNNING) stop(f, finished);
    }
    if (f->stage == RUNNING && how_far == UNTIL_RUNNING) {
      track->first = f;
      return;
    }
    append(f->stage == RUNNING ? &running : &landed, f);
  }
  *track = running;
}

static void give_back(gs_hsa_signal signal) {
  flight *f = take_borrower(signal);
  if (f) stop(f, has_finished(f));
}

static flight *take_spare(void) {
  flight *f = spare;
  if (f) spare = f->next;
  return f ? f : pool_used < GS_HSA_MAX_FLIGHTS ? &pool[pool_used++] : NULL;
}

// Without GPU_ONLY a signal would take one of the driver's few events, and raise an interrupt.
// Creating one takes ROCr's memory locks, under which other threads may be waiting for `lock`.
static bool arm_own_signal(flight *f) {
  if (f->own_signal) {
    gs_rocr.hsa_signal_silent_store_relaxed(f->own_signal, 1);
  } else {
    gs_hsa_signal made;
    pthread_mutex_unlock(&lock);
    int status = gs_rocr.hsa_amd_signal_create(1, 0, NULL, GS_HSA_AMD_SIGNAL_AMD_GPU_ONLY, &made);
    pthread_mutex_lock(&lock);
    f->own_signal = status ? 0 : made;
  }
  f->signal = f->own_signal;
  return f->signal != 0;
}

// A signal that does not stand at 1 counts several pieces of work, whose times overwrite each
// other.
static bool borrow(flight *f, gs_hsa_signal signal) {
  if (gs_rocr.hsa_signal_load_scacquire(signal) != 1) return false;
  f->signal = signal;
  f->next_borrower = *bucket_of(signal);
  *bucket_of(signal) = f;
  return true;
}

gs_hsa_signal gs_hsa_follow(int track, const gs_hsa_work *work, gs_hsa_signal signal) {
  pthread_mutex_lock(&lock);
  if (signal) give_back(signal);
  flight *f = following ? take_spare() : NULL;
  if (f) {
    f->work = *work;
    f->stage = (signal ? borrow(f, signal) : arm_own_signal(f)) ? RUNNING : LOST;
    if (f->stage == RUNNING) signal = f->signal;
    append(&tracks[track], f);
    if (track >= tracks_used) tracks_used = track + 1;
  } else if (following) {
    gs_hsa_lose_work(&work->origin, GS_LOSS_TOO_MUCH_IN_FLIGHT);
  } else {
    gs_settle(&work->origin);
  }
  pthread_mutex_unlock(&lock);
  return signal;
}

void gs_hsa_cancel(gs_hsa_signal signal) {
  pthread_mutex_lock(&lock);
  flight *f = take_borrower(signal);
  if (f) f->stage = CANCELLED;
  pthread_mutex_unlock(&lock);
}

void gs_hsa_give_back(gs_hsa_signal signal) {
  if (!atomic_load_explicit(bucket_of(signal), memory_order_relaxed)) return;
  pthread_mutex_lock(&lock);
  give_back(signal);
  pthread_mutex_unlock(&lock);
}

void gs_hsa_after_wait(void) {
  pthread_mutex_lock(&lock);
  for (int track = 0; track < tracks_used; track++) sweep(&tracks[track], UNTIL_RUNNING);
  pthread_mutex_unlock(&lock);
}

void gs_hsa_end_track(int track) {
  pthread_mutex_lock(&lock);
  sweep(&tracks[track], GIVE_UP_ON_RUNNING);
  pthread_mutex_unlock(&lock);
}

static void write_spans(list ended) {
  gs_hsa_compare_clocks();
  for (flight *f = ended.first; f; f = f->next) {
    if (f->stage == FINISHED) read_ticks(f);
    if (f->stage == TIMED) gs_hsa_write_work(&f->work, f->ticks, f->seen);
    if (f->stage == LOST) gs_hsa_lose_work(&f->work.origin, GS_LOSS_NO_DEVICE_TIME);
    if (f->stage == CANCELLED) gs_settle(&f->work.origin);
  }
}

// The promises stay open, and the pipeline counts them as unfinished.
static void abandon(list *track) {
  for (flight *f = track->first; f; f = f->next) take_borrower(f->signal);
  *track = (list){0};
}

void gs_hsa_collect(bool last) {
  pthread_mutex_lock(&collecting);
  pthread_mutex_lock(&lock);
  for (int track = 0; track < tracks_used; track++) {
    sweep(&tracks[track], PAST_RUNNING);
    if (last) abandon(&tracks[track]);
  }
  list ended = landed;
  landed = (list){0};
  if (last) following = false;
  pthread_mutex_unlock(&lock);

  if (ended.first) {
    write_spans(ended);
    pthread_mutex_lock(&lock);
    ended.last->next = spare;
    spare = ended.first;
    pthread_mutex_unlock(&lock);
  }
  pthread_mutex_unlock(&collecting);
}

// The signals of an earlier run of the runtime went with it.
void gs_hsa_start_following(void) {
  pthread_mutex_lock(&collecting);
  pthread_mutex_lock(&lock);
  memset(pool, 0, pool_used * sizeof *pool);
  pool_used = 0;
  spare = NULL;
  following = true;
  pthread_mutex_unlock(&lock);
  pthread_mutex_unlock(&collecting);
}
