// A lane is where one thread, platform or virtual, keeps its calls in progress and its open batch.
// The thread holds it only while it is inside a call. Between calls the drain thread may close its
// batch and free it, and another thread may take it over, so any number of threads can be traced.
#ifndef GPUSPAN_THREADS_LANE_H
#define GPUSPAN_THREADS_LANE_H

#include "batches/batch.h"
#include "flight/history.h"

enum { GS_MAX_JAVA_DEPTH = 16, GS_MAX_BATCH_SPANS = 2000, GS_MAX_CALL_SPANS = 10000 };

// Set in the key of a virtual thread, beside its Java id. A platform thread's is its OS id.
#define GS_VIRTUAL (UINT64_C(1) << 62)

// The lane's counts as a call began. What has changed by its end happened beneath it.
typedef struct {
  uint32_t recorded, failures, api_calls;
} gs_counts;

// The thread that makes a call. A member is 0 where the thread has no such thing, or it is unknown.
typedef struct {
  uint64_t java_thread;
  uint32_t os_thread, name;  // the second is a handle that Java gives out
} gs_caller;

typedef struct {
  gs_entry *entry;
  uint64_t id, parent, start;
  uint64_t call_epoch;  // 0 unless it may miss the GPU
  gs_name name, site, outer_site, kernel;
  uint8_t operation, flags;
  bool attached, too_many, has_ranges, is_emitted, lacked_memory;
  gs_counts before;
} gs_java_frame;

typedef struct gs_lane {
  _Alignas(64) _Atomic uint64_t owner;  // the thread's key times 2, plus 1 while held; or 0
  _Atomic uint64_t idle_from;           // when its batch may be closed for it
  gs_batch *_Atomic batch;
  _Atomic uint64_t stalled_call;
  _Atomic uint32_t next;
  gs_ring history;

  // Of the open batch.
  bool launched, downloaded, waited;
  bool awaits_download;  // it has been waited for, and is open only to the download of its results

  // Of the outermost call in progress.
  bool has_batch;  // gs_lane_choose_batch has been called
  bool downloads;
  bool in_short_range;  // the batch outlasts a wait, so that a range in it stays whole
  gs_context context;
  gs_caller caller;
  gs_name java_site;   // of the innermost Java call that has one
  gs_name found_site;  // of the native call in progress, from the stack
  uint64_t start, parent;
  uint32_t depth, java_depth, recorded_before;
  gs_shared_origin adopted;  // what it is made for, if that is another thread's call
  gs_adopted_calls adopted_calls;

  gs_counts counts;
  uint64_t last_id;
  uint32_t launches, other_work;
  gs_java_frame frames[GS_MAX_JAVA_DEPTH];
  uint64_t emitted[GS_MAX_JAVA_DEPTH];  // the ids of their ranges in the vendor's profiler
} gs_lane;

bool gs_lanes_create(size_t buffer_bytes);

// Holds a lane for an outermost call: `usual` if the thread still has it. Returns NULL if too many
// threads are inside calls.
gs_lane *gs_lane_hold(uint64_t thread, gs_lane *usual);

// Holds the lane again between two calls, as it was, if it is still this thread's.
bool gs_lane_resume(gs_lane *lane, uint64_t thread);

// Ends the outermost call, and the batch if that call was its last. Returns whether the next call
// will go on with a batch that is not kept.
bool gs_lane_release(gs_lane *lane, uint64_t now);

// The key of the thread that holds the lane, or last did.
static inline uint64_t gs_lane_thread(gs_lane *lane) {
  return atomic_load_explicit(&lane->owner, memory_order_relaxed) / 2;
}

// The open batch, or NULL.
static inline gs_batch *gs_lane_batch(const gs_lane *lane) {
  return atomic_load_explicit(&lane->batch, memory_order_relaxed);
}

// Adds its work to the flight recorder's count. All threads share that, so it is put off until
// the batch ends or something is allocated.
static inline void gs_lane_publish_launches(gs_lane *lane) {
  if (lane->launches) gs_flight_count(&gs_flight->header.launches, lane->launches);
  if (lane->other_work) gs_flight_count(&gs_flight->header.other_work, lane->other_work);
  lane->launches = lane->other_work = 0;
}

// The application's line that the calls in progress were made from, or 0.
static inline gs_name gs_lane_site(const gs_lane *lane) {
  return lane->found_site ? lane->found_site : lane->java_site;
}

uint64_t gs_claim_ids(void);
enum { GS_IDS_PER_CLAIM = 1024 };

static inline uint64_t gs_lane_next_id(gs_lane *lane) {
  if (lane->last_id % GS_IDS_PER_CLAIM == 0) lane->last_id = gs_claim_ids();
  return ++lane->last_id;
}

// Settles whether the outermost call goes on with the open batch or begins another. That is put
// off until it matters, since a Java call's native child tells best what it is going to do.
void gs_lane_choose_batch(gs_lane *lane, bool may_download);

static inline bool gs_lane_call_is_full(const gs_lane *lane) {
  return lane->counts.recorded - lane->recorded_before >= GS_MAX_CALL_SPANS;
}

// For any thread. Keeps the batch that a call in progress is in, or will be.
void gs_lane_keep_stalled(uint32_t number, uint64_t call);
uint64_t gs_lane_stalled_call(uint32_t number);

// The rest is for the drain thread.

// Closes the batches of threads that have gone quiet by `now`, and frees their lanes. Returns how
// many lanes stay.
size_t gs_lanes_sweep(uint64_t now);

// Reads the batch of the next thread that is still inside a call, at exit; or returns false.
bool gs_lanes_read_next_unfinished(gs_batch_reader *read, void *reader);

#endif
