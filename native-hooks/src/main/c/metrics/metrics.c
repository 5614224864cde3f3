#include "metrics/metrics.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

#include "metrics/busy.h"
#include "metrics/contention.h"
#include "metrics/exponential.h"
#include "record/fields.h"
#include "record/settings.h"
#include "tables/handle_map.h"
#include "tables/lock.h"

#define DECADE(ns) ns, 2 * ns, 5 * ns
#define US UINT64_C(1000)
#define MS (1000 * US)
// The upper bounds of the buckets, in nanoseconds and in bytes.
static const uint64_t GS_TIME_BOUNDS[GS_BUCKETS] = {
    DECADE(US),       DECADE(10 * US),   DECADE(100 * US),   DECADE(MS), DECADE(10 * MS),
    DECADE(100 * MS), DECADE(1000 * MS), DECADE(10000 * MS), UINT64_MAX};
#define FIVE_STEPS(bytes) bytes, bytes << 2, bytes << 4, bytes << 6, bytes << 8
static const uint64_t GS_SIZE_BOUNDS[16] = {FIVE_STEPS(UINT64_C(1) << 6),
                                            FIVE_STEPS(UINT64_C(1) << 16),
                                            FIVE_STEPS(UINT64_C(1) << 26), UINT64_MAX};

enum { MAX_SERIES = GS_ALLOCATED * (GS_SERIES_LIMIT + 1), SHARDS = 16 };

// Series are numbered from 1 as they appear. `adding` guards all that is not atomic.
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;
static gs_handle_map numbers;
static struct label {
  uint8_t metric, overflow, api;
  gs_name subject, device;
} labels[MAX_SERIES + 1];
static unsigned series_count, series_of_metric[GS_ALLOCATED];
static _Atomic unsigned overflow_series[GS_ALLOCATED];

// Threads share a few copies of the values, so that they seldom meet and memory stays bounded.
static struct shard {
  _Alignas(64) gs_brief_lock lock;
  gs_distribution series[MAX_SERIES + 1];
} shards[SHARDS];

// These are too large for each shard to have its own. A thread adds to them under its shard's lock.
// Only the pages that are used take memory.
static struct exponential {
  _Atomic uint64_t counts[MAX_SERIES + 1][GS_EXPONENTIAL_BUCKETS];
  uint64_t last_read[MAX_SERIES * (2 + GS_EXPONENTIAL_BUCKETS)];
  size_t last_read_words;
} * _Atomic exponential;

static _Atomic int64_t allocated[GS_MAX_APIS];
static atomic_bool has_allocated[GS_MAX_APIS];

__attribute__((cold, noinline)) static unsigned add_series(const void *key, struct label label) {
  pthread_mutex_lock(&adding);
  unsigned number = gs_handle_get(&numbers, key);
  if (!number) number = overflow_series[label.metric];
  if (!number) {
    number = ++series_count;
    label.overflow = series_of_metric[label.metric]++ == GS_SERIES_LIMIT;
    labels[number] = label;
    if (label.overflow || !gs_handle_put(&numbers, key, number)) {
      labels[number] = (struct label){.metric = label.metric, .overflow = true};
      overflow_series[label.metric] = number;
    }
  }
  pthread_mutex_unlock(&adding);
  return number;
}

_Static_assert(GS_ALLOCATED <= 16 && GS_MAX_APIS <= 32, "a key has nine bits for these");

// A device's identity is a native string id, which fits in 23 bits.
__attribute__((noinline)) static unsigned series_of(gs_metric metric, gs_name subject,
                                                    gs_name device, gs_api api) {
  const void *key = (const void *)((uintptr_t)subject << 32 | device << 9 | api << 4 | metric);
  unsigned number = gs_handle_get(&numbers, key);
  if (!number) number = overflow_series[metric];
  return number ? number : add_series(key, (struct label){metric, false, api, subject, device});
}

static struct shard *own_shard(void) {
  static _Atomic unsigned threads;
  static _Thread_local struct shard *own;
  return own ? own : (own = &shards[threads++ % SHARDS]);
}

// The minimum is kept inverted, so that zeroed values are empty.
static void add(gs_distribution *to, const uint64_t *bounds, uint64_t value) {
  unsigned bucket = 0;
  while (value > bounds[bucket]) bucket++;
  to->buckets[bucket]++;
  to->sum_high += __builtin_add_overflow(to->sum_low, value, &to->sum_low);
  if (~value > to->min) to->min = ~value;
  if (value > to->max) to->max = value;
}

void gs_count_exponentially(void) {
  if (!exponential) exponential = calloc(1, sizeof *exponential);
}

// A value of 0 has no exponential bucket: the reader finds those by subtraction.
static void add_to_histogram(struct shard *shard, unsigned series, bool is_time, uint64_t value) {
  add(&shard->series[series], is_time ? GS_TIME_BOUNDS : GS_SIZE_BOUNDS, value);
  struct exponential *also = atomic_load_explicit(&exponential, memory_order_acquire);
  if (!also || !value) return;
  int bucket = gs_exponential_bucket(is_time ? (double)value / 1e9 : (double)value);
  atomic_fetch_add_explicit(&also->counts[series][bucket - GS_FIRST_EXPONENTIAL], 1,
                            memory_order_relaxed);
}

__attribute__((noinline)) void gs_count_work(const gs_record *record, uint16_t party) {
  bool copies = record->operation == GS_COPY, on_device = record->layer == GS_DEVICE;
  gs_name subject = gs_name_in(record, copies ? &GS_COPY_DIRECTION : &GS_KERNEL_NAME);
  gs_name device = gs_name_in(record, &GS_DEVICE_IDENTITY);
  int64_t bytes = copies ? gs_get(record, &GS_COPY_BYTES) : GS_ABSENT;
  int64_t wait = gs_get(record, &GS_QUEUE_WAIT);
  unsigned sizes = bytes < 0 ? 0 : series_of(GS_COPY_SIZE, subject, device, record->api);
  unsigned waits = wait < 0 ? 0 : series_of(GS_WAIT_DURATION, 0, device, record->api);
  unsigned durations =
      on_device && (copies || record->operation == GS_LAUNCH)
          ? series_of(copies ? GS_COPY_DURATION : GS_KERNEL_DURATION, subject, device, record->api)
          : 0;
  bool counts_busy = on_device && atomic_load_explicit(&gs_times_everything, memory_order_relaxed);
  unsigned busy = counts_busy ? series_of(GS_BUSY, 0, device, record->api) : 0;
  uint64_t busy_ns = busy ? gs_add_busy_time(record->api, device, record->start, record->end) : 0;
  uint64_t behind_ns = busy ? gs_add_contender(record, device, party, wait < 0 ? 0 : wait) : 0;
  unsigned behind = busy && waits ? series_of(GS_CONTENTION, 0, device, record->api) : 0;
  struct shard *shard = own_shard();
  gs_lock(&shard->lock);
  if (behind) add_to_histogram(shard, behind, true, behind_ns);
  if (busy) add(&shard->series[busy], GS_TIME_BOUNDS, busy_ns);
  if (sizes) add_to_histogram(shard, sizes, false, bytes);
  if (waits) add_to_histogram(shard, waits, true, wait);
  if (durations) add_to_histogram(shard, durations, true, record->end - record->start);
  gs_unlock(&shard->lock);
}

__attribute__((noinline)) static void count_duration(unsigned series, const gs_record *record) {
  struct shard *shard = own_shard();
  gs_lock(&shard->lock);
  add_to_histogram(shard, series, true, record->end - record->start);
  gs_unlock(&shard->lock);
}

void gs_count_call(const gs_record *record) {
  bool waited = (record->flags & (GS_SYNCHRONISES | GS_FELL_BACK)) == GS_SYNCHRONISES;
  if (!waited && record->operation != GS_BUILD) return;
  count_duration(series_of(waited ? GS_BLOCKED : GS_BUILD_DURATION, 0, 0, record->api), record);
}

void gs_count_method(const gs_record *record) {
  count_duration(series_of(GS_METHOD_DURATION, record->name, 0, 0), record);
}

void gs_count_error(gs_api api, gs_name error) {
  unsigned number = series_of(GS_ERRORS, error, 0, api);
  struct shard *shard = own_shard();
  gs_lock(&shard->lock);
  shard->series[number].buckets[0]++;
  gs_unlock(&shard->lock);
}

void gs_memory_changed(gs_api api, int64_t bytes) {
  allocated[api] += bytes;
  if (!has_allocated[api]) has_allocated[api] = true;
}

static void merge(gs_distribution *to, const gs_distribution *from) {
  for (int i = 0; i < GS_BUCKETS; i++) to->buckets[i] += from->buckets[i];
  to->sum_high += from->sum_high + __builtin_add_overflow(to->sum_low, from->sum_low, &to->sum_low);
  if (from->min > to->min) to->min = from->min;
  if (from->max > to->max) to->max = from->max;
}

static void read_exponential(struct exponential *from, unsigned series) {
  _Atomic uint64_t *counts = from->counts[series];
  int first = 0, end = GS_EXPONENTIAL_BUCKETS;
  while (first < end && !atomic_load_explicit(&counts[first], memory_order_relaxed)) first++;
  while (first < end && !atomic_load_explicit(&counts[end - 1], memory_order_relaxed)) end--;
  uint64_t *to = from->last_read + from->last_read_words;
  *to++ = (uint64_t)(int64_t)(first + GS_FIRST_EXPONENTIAL);
  *to++ = end - first;
  for (int i = first; i < end; i++) *to++ = counts[i];
  from->last_read_words = to - from->last_read;
}

// With every shard locked, so that a series' sum and both kinds of bucket hold the same values.
static void read_series(gs_distribution *to, unsigned series) {
  for (int i = 0; i < SHARDS; i++) gs_lock(&shards[i].lock);
  for (int i = 0; i < SHARDS; i++) merge(to, &shards[i].series[series]);
  if (exponential) read_exponential(exponential, series);
  for (int i = 0; i < SHARDS; i++) gs_unlock(&shards[i].lock);
  to->min = ~to->min;
}

const uint64_t *gs_exponential_counts(size_t *words) {
  *words = exponential ? exponential->last_read_words : 0;
  return exponential ? exponential->last_read : NULL;
}

size_t gs_read_metrics(gs_point *points) {
  pthread_mutex_lock(&adding);
  size_t count = series_count;
  for (size_t i = 0; i < count; i++) {
    struct label label = labels[i + 1];
    points[i] =
        (gs_point){label.metric, label.overflow, label.api, label.subject, label.device, {0}};
  }
  pthread_mutex_unlock(&adding);
  if (exponential) exponential->last_read_words = 0;
  for (size_t i = 0; i < count; i++) read_series(&points[i].values, i + 1);
  for (unsigned api = GS_OPENCL; api < GS_MAX_APIS; api++) {
    if (!has_allocated[api]) continue;
    points[count++] = (gs_point){GS_ALLOCATED, .api = api, .values.sum_low = allocated[api]};
  }
  return count;
}
